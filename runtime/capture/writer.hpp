// Compresses calls and appends them to a file, on a thread of its own. That thread touches neither the GPU nor the
// host's log, since a game may destroy its device or exit at any moment.
#pragma once

#include <filesystem>
#include <memory>

#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

class Writer {
public:
    struct Outcome {
        std::filesystem::path file;  ///< empty if none was made
        uint32_t frames = 0;
        std::string problem;  ///< why it stopped before it was given the end mark, if it did
    };

    /// The file gets a name that is new in `folder`, and at most `max_bytes`.
    Writer(const std::filesystem::path& folder, uint64_t max_bytes);
    ~Writer() { cut_short(); }
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    /// `texels` is empty, or has an entry for each image. Waits while too much is queued. A Kind::end is the last.
    void write(Call call, std::vector<Texels> texels);
    /// Leaves the thread to write what it has been given, and stop.
    void cut_short() noexcept;
    /// Until there is an outcome.
    void wait();
    [[nodiscard]] std::optional<Outcome> outcome() const;

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
};

}  // namespace d4r::runtime::capture
