#include "engine/base/pipeline_batch.hpp"

#include "engine/base/background.hpp"

#include <algorithm>
#include <list>
#include <system_error>

namespace d4r::engine::vk {
namespace {

thread_local PipelineBatch* own_batch = nullptr;

}  // namespace

PipelineBatch::PipelineBatch(const Context& context) : context_(&context) {
    own_batch = this;
}

PipelineBatch::~PipelineBatch() {
    own_batch = nullptr;
}

PipelineBatch* PipelineBatch::of_thread() {
    return own_batch;
}

void PipelineBatch::add(Pipeline::Handle& result, VkPipelineLayout layout, const PipelineDesc& desc) {
    jobs_.push_back({&result, layout, desc, nullptr});
}

void PipelineBatch::build() {
    // Long code mostly takes long, and should not be the last to start.
    std::ranges::stable_sort(jobs_, std::greater(), [](const Job& job) { return job.desc.spirv.size(); });
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        for (size_t index = next++; index < jobs_.size(); index = next++) {
            Job& job = jobs_[index];
            try {
                *job.result = Pipeline::compile(*context_, job.layout, job.desc);
            } catch (...) {
                job.failure = std::current_exception();
                next = jobs_.size();
            }
        }
    };
    {
        // A change behind a running game compiles alone, and leaves the other cores to that.
        const size_t threads = is_background_thread()
                                   ? 1
                                   : std::min<size_t>({std::thread::hardware_concurrency(),
                                                       context_->borrowed().compile_threads, jobs_.size()});
        std::list<BackgroundTask> helpers;
        try {
            while (helpers.size() + 1 < threads) helpers.emplace_back(work);
        } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
        }
        // This thread works too, since a helper may never start. One that has a job is waited for, not cancelled.
        work();
        for (BackgroundTask& helper : helpers) helper.finish();
    }
    for (const Job& job : jobs_) {
        if (job.failure) std::rethrow_exception(job.failure);
    }
}

}  // namespace d4r::engine::vk
