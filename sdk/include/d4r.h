/* d4r: temporal upscaling for Vulkan engines. C99; SPDX-License-Identifier: MIT
 *
 * 1. d4r_prepare_device(), before vkCreateDevice. Optional, but without it d4r runs its slowest kernels.
 * 2. d4r_device_create(), then d4r_upscaler_create() for each view.
 * 3. d4r_upscaler_record() in each frame, before the interface is drawn.
 *
 * Structures. Each starts with its own size: set it to sizeof, and zero every member that you do not set. Later
 * versions only add members, whose zero means what this version does. No pointer is kept past the call that was given
 * it, but for the log's.
 *
 * Vulkan. The GPU must offer Vulkan 1.3, and the application must ask for 1.1 or later. Below 1.3 the output is
 * RGBA16F, RGBA32F, B10G11R11, RGBA8, A2B10G10R10 or RGBA16. d4r never submits or waits, and never touches a queue.
 *
 * Layouts. State the layout that each image is in. d4r moves it if it must, and back. A frame begins and ends with a
 * full barrier, so you need none around it. It replaces the compute pipeline, descriptor sets and push constants that
 * were bound. Record outside a render pass, for any queue with compute. An upscaler may change queues between frames,
 * if you order those frames with a semaphore; different upscalers need no order.
 *
 * Threads. Any thread may call any function, and a device's frames are recorded one at a time. The command buffer is
 * yours to synchronise. The log's callback runs on a thread that is calling d4r, with no lock held.
 *
 * Lifetimes. Submit an upscaler's frames in the order in which they were recorded; one that is never submitted only
 * costs the history. Keep the images until their frame has run. An upscaler may be destroyed while its frames are
 * pending or not yet submitted. Its memory goes once those command buffers have been recorded by d4r again, or with the
 * device. A device lives until it and all of its upscalers are destroyed. Before the last of those calls, the GPU must
 * have finished all of their frames; after it, nothing of d4r's is left on the VkDevice.
 *
 * Failures. A call that fails logs one line, clears what it would have written, and records nothing that changes an
 * image.
 *
 * The player's d4r.ini and D4R_* variables apply, as in any game. */
#ifndef D4R_H
#define D4R_H

#include <stdint.h>
#include <vulkan/vulkan_core.h>

#ifndef D4R_API
#define D4R_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Grows by one with each release that adds to this header. */
#define D4R_API_VERSION 1

/* Two numbers of the library that is loaded: its D4R_API_VERSION, and its release, as in "0.2.0". */
D4R_API uint32_t d4r_api_version(void);
D4R_API const char* d4r_release(void);

typedef enum d4r_result {
    D4R_SUCCESS = 0,
    D4R_ERROR_INVALID_ARGUMENT = -1,
    D4R_ERROR_INVALID_HANDLE = -2,
    D4R_ERROR_VERSION = -3,     /* a structure is too small, or sets a member that this library does not know */
    D4R_ERROR_UNSUPPORTED = -4, /* the device, or the backend that was asked for */
    D4R_ERROR_FORMAT = -5,
    D4R_ERROR_MODEL = -6,
    D4R_ERROR_OUT_OF_MEMORY = -7,
    D4R_ERROR_DEVICE_LOST = -8,
    D4R_ERROR_UNKNOWN = -9,
    D4R_RESULT_MAX_ENUM = 0x7FFFFFFF
} d4r_result;

/* As in "D4R_ERROR_FORMAT". Never null. */
D4R_API const char* d4r_result_name(d4r_result result);

/* ---- Before the device exists ---- */

/* Device features, as bits. */
enum {
    D4R_FEATURE_FLOAT16 = 1,           /* shaderFloat16; enough for D4R_BACKEND_FP16 */
    D4R_FEATURE_STORAGE_16BIT = 2,     /* storageBuffer16BitAccess */
    D4R_FEATURE_SUBGROUP_SIZE = 4,     /* subgroupSizeControl and computeFullSubgroups */
    D4R_FEATURE_COOPERATIVE_MATRIX = 8 /* cooperativeMatrix, with its extension and vulkanMemoryModel */
};

typedef struct d4r_requirements {
    uint32_t struct_size;

    VkInstance instance;
    VkPhysicalDevice physical_device;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* null: the system's loader */
    uint32_t api_version;                             /* of your VkApplicationInfo */

    /* Written. */
    uint32_t features; /* for d4r_device_info */
    uint32_t extension_count;
    const char* extensions[8]; /* add those that you lack to your own */
    uint64_t storage[32];      /* for the chain, so keep this structure in place until vkCreateDevice has returned */
} d4r_requirements;

/* Switches on each feature above that the GPU has, in the chain that you will give to VkDeviceCreateInfo::pNext. That
 * may be empty. Your own structures are changed in place, and those that are missing go at the tail. */
D4R_API d4r_result d4r_prepare_device(d4r_requirements* requirements, void** chain);

/* ---- Devices ---- */

typedef struct d4r_device_s* d4r_device;

enum { D4R_LOG_DEBUG = 0, D4R_LOG_INFO = 1, D4R_LOG_WARNING = 2, D4R_LOG_ERROR = 3 };
/* One line of UTF-8. A line that repeats is given once. */
typedef void (*d4r_log_callback)(void* user, uint32_t level, const char* text);

typedef struct d4r_device_info {
    uint32_t struct_size;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr; /* either may be null */
    PFN_vkGetDeviceProcAddr get_device_proc_addr;
    uint32_t features;    /* those that you did enable */
    d4r_log_callback log; /* may be null */
    void* log_user;
} d4r_device_info;

D4R_API d4r_result d4r_device_create(const d4r_device_info* info, d4r_device* device);
/* Null is ignored. */
D4R_API d4r_result d4r_device_destroy(d4r_device device);
/* The bytes of GPU memory that the library holds, on all devices. */
D4R_API uint64_t d4r_memory_bytes(void);

/* ---- Upscalers ---- */

typedef struct d4r_upscaler_s* d4r_upscaler;

enum { D4R_PRESET_AUTO = 0, D4R_PRESET_E = 1, D4R_PRESET_F = 2, D4R_PRESET_M = 3, D4R_PRESET_LITE = 4 };
enum { D4R_BACKEND_AUTO = 0, D4R_BACKEND_FP32 = 1, D4R_BACKEND_FP16 = 2, D4R_BACKEND_COOPMAT = 3 };

enum {
    D4R_FLAG_HDR = 1,                   /* colour is linear and unbounded; else white is 1, as in sRGB or PQ */
    D4R_FLAG_MOTION_AT_OUTPUT_SIZE = 2, /* else at the render size */
    D4R_FLAG_MOTION_JITTERED = 4,       /* the vectors hold the previous jitter less this one */
    D4R_FLAG_DEPTH_INVERTED = 8,        /* near is 1 */
    D4R_FLAG_AUTO_EXPOSURE = 64,        /* meter each frame, whatever exposure it has */
    D4R_FLAG_UPSCALE_ALPHA = 128        /* else the output's alpha is 1 */
};

typedef struct d4r_upscaler_info {
    uint32_t struct_size;
    VkExtent2D output_size; /* the largest that a frame may have, up to 8192x8192 */
    VkExtent2D render_size; /* the usual one, by which a preset is chosen; zero leaves that to the frames */
    uint32_t flags;
    uint32_t preset;
    uint32_t backend;
    const char* model; /* the UTF-8 path of a model file of your own, or null */
} d4r_upscaler_info;

/* Allocates, and for a device's first of a preset compiles pipelines, which can take seconds. */
D4R_API d4r_result d4r_upscaler_create(d4r_device device, const d4r_upscaler_info* info, d4r_upscaler* upscaler);
/* Null is ignored. */
D4R_API d4r_result d4r_upscaler_destroy(d4r_upscaler upscaler);

typedef struct d4r_upscaler_status {
    uint32_t struct_size;
    uint32_t preset;
    uint32_t backend;
    uint32_t stage_count;
    const char* const* stage_names; /* the library's own */
    uint64_t memory_bytes;          /* without the pipelines, which upscalers share */
} d4r_upscaler_status;

/* What runs now. The player may change the preset at any time. */
D4R_API d4r_result d4r_upscaler_get_status(d4r_upscaler upscaler, d4r_upscaler_status* status);

/* ---- Frames ---- */

/* One level and layer of a single-sampled 2D image, in a float or normalised format. Inputs need sampled usage, and the
 * output storage usage. It is absent if it has neither an image nor a view. This structure never grows. */
typedef struct d4r_image {
    VkImage image;    /* may be null if there is a view, and shaders can use the layout */
    VkImageView view; /* may be null, and d4r then makes one for the frame. Of depth, without stencil */
    VkFormat format;
    VkImageLayout layout; /* the output's may be undefined, and is then left as general */
    VkExtent2D size;      /* of that level */
    VkOffset2D origin;    /* where the frame's region starts; nothing outside the output's is written */
    uint32_t mip_level;
    uint32_t array_layer;
} d4r_image;

typedef struct d4r_frame {
    uint32_t struct_size;
    d4r_image colour;
    d4r_image depth; /* may be absent, if the motion is dilated: each texel has that of the nearest surface around it */
    d4r_image
        motion; /* what to add to a position to find it in the previous frame: right and down, in its own pixels */
    d4r_image exposure; /* optional: one texel, as `fixed_exposure` */
    d4r_image reactive; /* optional, of the render size: 1 favours this frame over the history */
    d4r_image output;   /* not an input too */

    VkExtent2D render_size; /* up to the output size. Both may change in any frame, and the history stays */
    VkExtent2D output_size; /* zero: the largest */
    float jitter[2];        /* texel i shows the scene at i + 0.5 - jitter */
    float motion_scale[2];  /* multiplies the motion; zero means 1, as for the next two */
    float pre_exposure;     /* what the colour has been multiplied by */
    float exposure_scale;   /* multiplies the exposure that you give */
    float fixed_exposure;   /* what brings mid-grey to 0.18, before pre-exposure. With none, HDR frames are metered */
    float sharpness;        /* 0 to 1 */
    VkBool32 reset;         /* drops the history, as at a cut */

    /* Optional: d4r resets stage_count + 1 timestamp queries, and writes one before its stages and one after each. */
    VkQueryPool timestamp_pool;
    uint32_t first_timestamp;
} d4r_frame;

D4R_API d4r_result d4r_upscaler_record(d4r_upscaler upscaler, VkCommandBuffer commands, const d4r_frame* frame);

/* A good jitter for frame `index`, from -0.5 to 0.5. Shift the picture right and down by that many render pixels. */
D4R_API void d4r_jitter(uint32_t index, VkExtent2D render_size, VkExtent2D output_size, float jitter[2]);

#ifdef __cplusplus
}
#endif

#endif
