#include "proxy/nvx.hpp"

#include <algorithm>
#include <iterator>

namespace d4r::proxy::nvx {
namespace {

constexpr VkExtensionProperties extensions[] = {
    {VK_NVX_BINARY_IMPORT_EXTENSION_NAME, 1},
    {VK_NVX_IMAGE_VIEW_HANDLE_EXTENSION_NAME, 2},
};

template <typename Function>
struct Inert;

template <typename Result, typename... Arguments>
struct Inert<Result(VKAPI_PTR*)(Arguments...)> {
    static VKAPI_ATTR Result VKAPI_CALL call(Arguments... /*unused*/) { return Result(); }
};

template <typename... Arguments>
struct Inert<VkResult(VKAPI_PTR*)(Arguments...)> {
    static VKAPI_ATTR VkResult VKAPI_CALL call(Arguments... /*unused*/) { return VK_ERROR_UNKNOWN; }
};

}  // namespace

std::vector<VkExtensionProperties> missing_from(const features::Gpu& gpu) {
    std::vector<VkExtensionProperties> missing;
    std::ranges::copy_if(extensions, std::back_inserter(missing),
                         [&](const VkExtensionProperties& one) { return !gpu.offers(one.extensionName); });
    return missing;
}

PFN_vkVoidFunction stand_in(std::string_view extension, std::string_view command) {
#define D4R_INERT(name) \
    if (command == #name) return reinterpret_cast<PFN_vkVoidFunction>(&Inert<PFN_##name>::call)
    if (extension == VK_NVX_BINARY_IMPORT_EXTENSION_NAME) {
        D4R_INERT(vkCreateCuModuleNVX);
        D4R_INERT(vkCreateCuFunctionNVX);
        D4R_INERT(vkDestroyCuModuleNVX);
        D4R_INERT(vkDestroyCuFunctionNVX);
        D4R_INERT(vkCmdCuLaunchKernelNVX);
    } else if (extension == VK_NVX_IMAGE_VIEW_HANDLE_EXTENSION_NAME) {
        D4R_INERT(vkGetImageViewHandleNVX);
        D4R_INERT(vkGetImageViewAddressNVX);
    }
#undef D4R_INERT
    return nullptr;
}

}  // namespace d4r::proxy::nvx
