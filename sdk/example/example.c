/* A whole Vulkan program that upscales with d4r. It draws rings that drift to the right, finer than its render size can
 * show, and writes the last frame to example.ppm. It fails unless the result is closer to the truth than the input is.
 */
#include <d4r.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Both Vulkan and d4r give 0 for success. */
#define MUST(call)                                                     \
    do {                                                               \
        int result_ = (int)(call);                                     \
        if (result_ != 0) {                                            \
            fprintf(stderr, "line %d: error %d\n", __LINE__, result_); \
            exit(1);                                                   \
        }                                                              \
    } while (0)

enum { IN = 64, OUT = 128, FRAMES = 24 };
static const VkExtent2D render_size = {IN, IN}, output_size = {OUT, OUT};
static const float drift = 0.5f; /* output pixels in a frame */

static VkPhysicalDevice gpu;
static VkDevice device;
static VkCommandBuffer commands;

static float scene(float x, float y, int frame) {
    const float distance = hypotf(x - drift * (float)frame - OUT / 2, y - OUT / 2);
    return 0.5f + 0.3f * sinf(distance * distance / 70);
}

static void on_log(void* user, uint32_t level, const char* text) {
    if (level >= D4R_LOG_INFO) fprintf(user, "%s\n", text);
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties has;
    vkGetPhysicalDeviceMemoryProperties(gpu, &has);
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (has.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags) {
        MUST(++info.memoryTypeIndex == has.memoryTypeCount);
    }
    VkDeviceMemory memory;
    MUST(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

/* Each image here rests in the layout of its copies, and has no view. d4r sees to both. */
static d4r_image make_image(VkFormat format, VkExtent2D size, VkImageLayout layout, VkImageUsageFlags usage,
                            VkDeviceMemory* memory) {
    d4r_image made = {.format = format, .layout = layout, .size = size};
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = format,
                                    .extent = {size.width, size.height, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    MUST(vkCreateImage(device, &info, NULL, &made.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, made.image, &needs);
    *memory = allocate(needs, 0);
    MUST(vkBindImageMemory(device, made.image, *memory, 0));
    return made;
}

static const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static void discard(const d4r_image* image) {
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                          .newLayout = image->layout,
                                          .image = image->image,
                                          .subresourceRange = whole};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
                         NULL, 1, &barrier);
}

int main(void) {
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    VkInstance instance;
    MUST(vkCreateInstance(
        &(VkInstanceCreateInfo){.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application},
        NULL, &instance));
    uint32_t gpus = 1;
    MUST(vkEnumeratePhysicalDevices(instance, &gpus, &gpu) < 0 || gpus == 0);

    /* 1. Let d4r add to the device's features and extensions. Drivers list the graphics queue's family first. */
    d4r_requirements needs = {.struct_size = sizeof needs,
                              .instance = instance,
                              .physical_device = gpu,
                              .get_instance_proc_addr = vkGetInstanceProcAddr,
                              .api_version = application.apiVersion};
    void* features = NULL;
    MUST(d4r_prepare_device(&needs, &features));
    const VkDeviceQueueCreateInfo family = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                            .pNext = features,
                                            .queueCreateInfoCount = 1,
                                            .pQueueCreateInfos = &family,
                                            .enabledExtensionCount = needs.extension_count,
                                            .ppEnabledExtensionNames = needs.extensions};
    MUST(vkCreateDevice(gpu, &device_info, NULL, &device));

    /* 2. Make a device and an upscaler. */
    const d4r_device_info info = {.struct_size = sizeof info,
                                  .instance = instance,
                                  .physical_device = gpu,
                                  .device = device,
                                  .get_instance_proc_addr = vkGetInstanceProcAddr,
                                  .features = needs.features,
                                  .log = on_log,
                                  .log_user = stderr};
    d4r_device upscaling;
    MUST(d4r_device_create(&info, &upscaling));
    const d4r_upscaler_info view = {.struct_size = sizeof view, .output_size = output_size, .render_size = render_size};
    d4r_upscaler upscaler;
    MUST(d4r_upscaler_create(upscaling, &view, &upscaler));

    /* What any renderer has: a queue, commands, images, and here a buffer to draw into and read from. */
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkCommandPool pool;
    MUST(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
                             NULL, &pool));
    const VkCommandBufferAllocateInfo one = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(device, &one, &commands));
    VkDeviceMemory memory[4];
    d4r_frame frame = {
        .struct_size = sizeof frame,
        .colour = make_image(VK_FORMAT_R32G32B32A32_SFLOAT, render_size, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                             VK_IMAGE_USAGE_SAMPLED_BIT, &memory[0]),
        .motion = make_image(VK_FORMAT_R16G16_SFLOAT, render_size, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                             VK_IMAGE_USAGE_SAMPLED_BIT, &memory[1]),
        .output = make_image(VK_FORMAT_R32G32B32A32_SFLOAT, output_size, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                             VK_IMAGE_USAGE_STORAGE_BIT, &memory[2]),
        .render_size = render_size};
    struct {
        float output[OUT][OUT][4], input[IN][IN][4];
    }* pixels;
    VkBuffer buffer;
    const VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = sizeof *pixels,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    MUST(vkCreateBuffer(device, &buffer_info, NULL, &buffer));
    VkMemoryRequirements buffer_needs;
    vkGetBufferMemoryRequirements(device, buffer, &buffer_needs);
    memory[3] = allocate(buffer_needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    MUST(vkBindBufferMemory(device, buffer, memory[3], 0));
    MUST(vkMapMemory(device, memory[3], 0, VK_WHOLE_SIZE, 0, (void**)&pixels));

    for (int index = 0; index < FRAMES; ++index) {
        /* 3. Draw with jitter, and say how things have moved. The scene is flat, so it needs no depth. */
        d4r_jitter((uint32_t)index, render_size, output_size, frame.jitter);
        for (int i = 0; i < IN * IN * 4; ++i) {
            const int x = i / 4 % IN, y = i / 4 / IN;
            pixels->input[y][x][i % 4] =
                scene((x + 0.5f - frame.jitter[0]) * OUT / IN, (y + 0.5f - frame.jitter[1]) * OUT / IN, index);
        }
        MUST(vkResetCommandPool(device, pool, 0));
        MUST(vkBeginCommandBuffer(commands,
                                  &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
        discard(&frame.colour);
        discard(&frame.motion);
        discard(&frame.output);
        const VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
        vkCmdCopyBufferToImage(
            commands, buffer, frame.colour.image, frame.colour.layout, 1,
            &(VkBufferImageCopy){
                .bufferOffset = sizeof pixels->output, .imageSubresource = layer, .imageExtent = {IN, IN, 1}});
        vkCmdClearColorImage(commands, frame.motion.image, frame.motion.layout,
                             &(VkClearColorValue){{-drift * IN / OUT}}, 1, &whole);

        MUST(d4r_upscaler_record(upscaler, commands, &frame));

        vkCmdCopyImageToBuffer(commands, frame.output.image, frame.output.layout, buffer, 1,
                               &(VkBufferImageCopy){.imageSubresource = layer, .imageExtent = {OUT, OUT, 1}});
        const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                                         VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                             NULL, 0, NULL);
        MUST(vkEndCommandBuffer(commands));
        MUST(vkQueueSubmit(
            queue, 1,
            &(VkSubmitInfo){
                .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands},
            VK_NULL_HANDLE));
        MUST(vkQueueWaitIdle(queue));
    }

    FILE* file = fopen("example.ppm", "wb");
    MUST(!file);
    fprintf(file, "P6 %d %d 255\n", OUT, OUT);
    double upscaled_error = 0, input_error = 0;
    for (int i = 0; i < OUT * OUT * 3; ++i) {
        const int x = i / 3 % OUT, y = i / 3 / OUT;
        const float truth = scene(x + 0.5f, y + 0.5f, FRAMES - 1), value = pixels->output[y][x][i % 3];
        upscaled_error += pow(value - truth, 2) / (OUT * OUT * 3);
        input_error += pow(pixels->input[y * IN / OUT][x * IN / OUT][i % 3] - truth, 2) / (OUT * OUT * 3);
        fputc((int)(255 * value + 0.5f), file);
    }
    MUST(fclose(file));
    printf("PSNR: input %.1f dB, d4r %s %.1f dB\n", -10 * log10(input_error), d4r_release(),
           -10 * log10(upscaled_error));

    /* 4. The queue is idle, so d4r may go, and then the device. */
    MUST(d4r_upscaler_destroy(upscaler));
    MUST(d4r_device_destroy(upscaling));
    vkDestroyImage(device, frame.colour.image, NULL);
    vkDestroyImage(device, frame.motion.image, NULL);
    vkDestroyImage(device, frame.output.image, NULL);
    vkDestroyBuffer(device, buffer, NULL);
    for (int i = 0; i < 4; ++i) vkFreeMemory(device, memory[i], NULL);
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return upscaled_error < input_error / 4 ? 0 : 1;
}
