#include "engine/base/background.hpp"

#include "engine/engine.hpp"

#include <pthread.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

#include <atomic>
#include <chrono>
#include <cstdlib>

namespace d4r::engine {

struct BackgroundTask::State {
    enum class Phase : uint8_t { waiting, running, done };

    std::atomic<Phase> phase = Phase::waiting;
    std::atomic<bool> cancelled = false;

    bool leave_waiting(Phase next) {
        Phase expected = Phase::waiting;
        return phase.compare_exchange_strong(expected, next);
    }
};

namespace {

using Phase = BackgroundTask::State::Phase;

thread_local const BackgroundTask::State* own_task = nullptr;
std::atomic<bool> exiting = false;
std::atomic<int> running_tasks = 0;

#ifdef _WIN32
// Windows ends every other thread before it runs a DLL's exit code.
void guard_exit() {}

/// False if the thread is gone, as it is when a game shuts us down while its process exits.
bool wait_a_moment(std::thread& thread) {
    return WaitForSingleObject(pthread_gethandle(thread.native_handle()), 1) == WAIT_TIMEOUT;
}
#else
constexpr std::chrono::milliseconds moment(1);
constexpr std::chrono::seconds longest_exit_delay(20);

std::atomic<pid_t> guarded_process = 0;

void stop_tasks() {
    if (getpid() != guarded_process) {
        return;  // a forked child has none of our threads
    }
    exiting = true;
    const auto deadline = std::chrono::steady_clock::now() + longest_exit_delay;
    while (running_tasks != 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(moment);
    }
}

/// exit() destroys the driver's shader compiler, which a task must have left by then. Handlers run from the latest to
/// the earliest, so each task adds one, to come before whatever the driver has added so far.
void guard_exit() {
    guarded_process = getpid();
    if (std::atexit(stop_tasks) != 0) {
        throw std::bad_alloc();
    }
}

bool wait_a_moment(std::thread& /*thread*/) {
    std::this_thread::sleep_for(moment);
    return true;
}
#endif

}  // namespace

BackgroundTask::BackgroundTask(std::function<void()> work) : state_(std::make_shared<State>()) {
    guard_exit();
    thread_ = std::thread([state = state_, work = std::move(work)] {
        ++running_tasks;
        if (!exiting && state->leave_waiting(Phase::running)) {
            own_task = state.get();
            work();
            state->phase = Phase::done;
        }
        --running_tasks;
    });
#ifndef _WIN32
    pthread_setname_np(thread_.native_handle(), "d4r-build");
#endif
}

BackgroundTask::~BackgroundTask() {
    cancel();
    finish();
    thread_.detach();
}

// Not a join: on Windows a thread can neither start nor end while a game holds the loader lock to call us.
void BackgroundTask::finish() noexcept {
    state_->leave_waiting(Phase::done);
    while (!is_done() && wait_a_moment(thread_)) {
    }
}

void BackgroundTask::cancel() noexcept {
    state_->cancelled = true;
    state_->leave_waiting(Phase::done);
}

bool BackgroundTask::is_done() const {
    return state_->phase == Phase::done;
}

bool is_background_thread() {
    return own_task != nullptr;
}

void throw_if_cancelled() {
    if (own_task != nullptr && (own_task->cancelled || exiting)) {
        throw Error(Fault::platform, "the work was cancelled");
    }
}

}  // namespace d4r::engine
