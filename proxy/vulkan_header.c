#include <vulkan/vulkan_core.h>
