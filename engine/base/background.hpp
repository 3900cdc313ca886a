// Work on a thread of its own, inside a process that may shut us down or exit at any moment.
#pragma once

#include <functional>
#include <memory>
#include <thread>

namespace d4r::engine {

class BackgroundTask {
public:
    /// `work` must not throw, and may never be started.
    explicit BackgroundTask(std::function<void()> work);
    /// Cancels, and waits until the work has stopped.
    ~BackgroundTask();
    BackgroundTask(const BackgroundTask&) = delete;
    BackgroundTask& operator=(const BackgroundTask&) = delete;

    /// Returns at once. The work stops at its next throw_if_cancelled().
    void cancel() noexcept;
    /// Waits for work that has started, and drops any that has not.
    void finish() noexcept;
    [[nodiscard]] bool is_done() const;

    struct State;

private:
    std::shared_ptr<State> state_;
    std::thread thread_;
};

[[nodiscard]] bool is_background_thread();

/// Throws an Error on the thread of a task that is cancelled, or whose process is exiting.
void throw_if_cancelled();

}  // namespace d4r::engine
