// Compiles many pipelines at once, so that a game's first create waits for the slowest and not for their sum.
#pragma once

#include "engine/base/pipeline.hpp"

namespace d4r::engine::vk {

/// While one lives, the Pipelines that its thread makes have no handle. They and their layouts must last until build().
class PipelineBatch {
public:
    explicit PipelineBatch(const Context& context);
    ~PipelineBatch();
    PipelineBatch(const PipelineBatch&) = delete;
    PipelineBatch& operator=(const PipelineBatch&) = delete;

    /// Or null.
    [[nodiscard]] static PipelineBatch* of_thread();

    void add(Pipeline::Handle& result, VkPipelineLayout layout, const PipelineDesc& desc);
    /// Throws what the first failure threw, once no other thread is at work.
    void build();

private:
    struct Job {
        Pipeline::Handle* result;
        VkPipelineLayout layout;
        PipelineDesc desc;
        std::exception_ptr failure;
    };

    const Context* context_;
    std::vector<Job> jobs_;
};

}  // namespace d4r::engine::vk
