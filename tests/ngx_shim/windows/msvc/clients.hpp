// What the MSVC-ABI clients offer to the tests. Each returns null, or the text of the check that failed.
#pragma once

extern "C" {

const char* game_uses_parameters(void* parameters);

struct SnippetJob {
    /// From the part of an export's name after the API, such as "CreateFeature", to its address.
    void* (*find)(void* library, const char* name);
    void* library;
    void* vulkan_instance;  ///< null for Direct3D
    void* vulkan_gpu;
    void* device;
    unsigned output_width, output_height;
    void *colour, *depth, *motion, *exposure, *output;
};

/// Asks the snippet for the render size of the performance mode, and creates a feature for it.
const char* core_starts(const SnippetJob& job, void* commands);
const char* core_evaluates(const SnippetJob& job, void* commands, float jitter_x, float jitter_y, bool reset);
const char* core_stops(const SnippetJob& job);
}
