#include "runtime/capture/writer.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/capture/compression.hpp"
#include "runtime/capture/description.hpp"
#include "runtime/capture/texel_layout.hpp"
#include "runtime/location.hpp"

namespace d4r::runtime::capture {
namespace {

constexpr size_t max_queued_bytes = 512 << 20;
/// Left free for the game's saves, or half of a disk that is smaller than twice this.
constexpr uintmax_t spare_disk_bytes = 1 << 30;
/// A disk that takes no call in this time is given up, so that it cannot hang the game.
constexpr std::chrono::seconds patience{30};

struct Job {
    Call call;
    std::vector<Texels> texels;

    [[nodiscard]] size_t bytes() const {
        size_t total = max_description_bytes;
        for (const Texels& image : texels) total += image.size();
        return total;
    }
};

/// Makes the file, unless there is one: another of our libraries in this process counts its captures from 1 too.
bool is_taken(const std::filesystem::path& file) {
    constexpr int flags = O_WRONLY | O_CREAT | O_EXCL;
    constexpr int mode = 0666;
#ifdef _WIN32
    const int made = _wopen(file.c_str(), flags, mode & 0600);
#else
    const int made = open(file.c_str(), flags, mode);
#endif
    return made < 0 ? errno == EEXIST : (close(made), false);
}

std::filesystem::path new_file_in(const std::filesystem::path& folder) {
    static std::atomic<uint32_t> captures = 0;
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw std::runtime_error("its folder cannot be made: " + error.message());
    std::filesystem::path file;
    do {
        file = folder / executable_path().stem();
        file += fmt::format("-{:%Y%m%d-%H%M%S}-{}{}", fmt::gmtime(std::time(nullptr)), ++captures, file_extension);
    } while (is_taken(file));
    return file;
}

/// Keeps a file within the reader's limits. Each call is flushed, so that a crash loses none that was written.
class File {
public:
    File(const std::filesystem::path& path, uint64_t max_bytes)
        : folder_(path.parent_path()), stream_(path, std::ios::binary), max_bytes_(max_bytes) {
        append(file_header());
    }

    /// Throws when the file can take no more.
    void write(Job job) {
        std::vector<std::string> images;
        uint64_t image_bytes = 0;
        for (size_t index = 0; index < job.texels.size(); ++index) {
            Image& image = job.call.images[index];
            const Texels texels = std::move(job.texels[index]);
            if (texels.empty()) continue;
            images.push_back(compress(texels, texel_layout(image.format)->bytes));
            image.stored_bytes = static_cast<uint32_t>(images.back().size());
            image_bytes += image.stored_bytes;
        }
        const std::string description = describe(job.call);
        if (job.call.kind != Kind::end) check_room(description.size(), image_bytes);
        append(description);
        for (const std::string& image : images) append(image);
    }

private:
    void check_room(uint64_t description_bytes, uint64_t image_bytes) {
        constexpr uint64_t end_mark_bytes = 256;
        description_bytes_ += description_bytes;
        std::error_code unknown;  // then each figure is the largest number
        const std::filesystem::space_info disk = std::filesystem::space(folder_, unknown);
        const uintmax_t spare = std::min(spare_disk_bytes, disk.capacity / 2);
        std::string reason;
        if (bytes_ + description_bytes + image_bytes + end_mark_bytes > max_bytes_) {
            reason = fmt::format("it reached its limit of {} MiB", max_bytes_ >> 20);
        } else if (disk.available < spare + description_bytes + image_bytes) {
            reason = fmt::format("the disk's last {} MiB are left for the game", spare >> 20);
        } else if (++calls_ == max_calls || description_bytes_ + end_mark_bytes > max_total_description_bytes) {
            reason = "it holds as many calls as a capture can";
        } else {
            return;
        }
        append(describe({.kind = Kind::end, .notes = {{note::reason, reason}}}));
        throw std::runtime_error(reason);
    }

    void append(const std::string& bytes) {
        if (!stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush()) {
            throw std::runtime_error("it cannot be written: " + std::generic_category().message(errno));
        }
        bytes_ += bytes.size();
    }

    std::filesystem::path folder_;
    std::ofstream stream_;
    uint64_t max_bytes_;
    uint64_t bytes_ = 0;
    uint64_t description_bytes_ = 0;
    uint32_t calls_ = 0;
};

}  // namespace

struct Writer::Shared {
    void run(const std::filesystem::path& folder, uint64_t max_bytes) noexcept {
        std::string problem;
        try {
            write_all(new_file_in(folder), max_bytes);
        } catch (const std::exception& error) {
            problem = error.what();
        }
        const std::scoped_lock lock(mutex);
        stop(std::move(problem));
    }

    void write_all(const std::filesystem::path& path, uint64_t max_bytes) {
        File file(path, max_bytes);
        std::unique_lock lock(mutex);
        progress.file = path;
        for (Kind kind = Kind::init; kind != Kind::end;) {
            changed.wait(lock, [&] { return !queue.empty() || abandoned || stopped; });
            if (queue.empty()) return;
            Job job = std::move(queue.front());
            queue.pop_front();
            kind = job.call.kind;
            const size_t bytes = job.bytes();
            lock.unlock();
            file.write(std::move(job));
            lock.lock();
            queued_bytes -= bytes;
            progress.frames += kind == Kind::evaluate ? 1 : 0;
            changed.notify_all();
        }
    }

    /// Under the lock.
    void stop(std::string problem) {
        if (std::exchange(stopped, true)) return;
        progress.problem = std::move(problem);
        queue.clear();
        changed.notify_all();
    }

    template <typename Condition>
    void wait_until(std::unique_lock<std::mutex>& lock, const Condition& condition) {
        while (!stopped && !condition()) {
            const size_t before = queued_bytes;
            if (!changed.wait_for(lock, patience, [&] { return stopped || queued_bytes != before; })) {
                stop("the disk does not answer");
            }
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Job> queue;
    size_t queued_bytes = 0;  ///< with the job that is being written
    Outcome progress;
    bool stopped = false;
    bool abandoned = false;
};

// The library is never unloaded, so the thread may outlive its Writer.
Writer::Writer(const std::filesystem::path& folder, uint64_t max_bytes) : shared_(std::make_shared<Shared>()) {
    std::thread(&Shared::run, shared_, folder, std::min(max_bytes, max_file_bytes)).detach();
}

void Writer::cut_short() noexcept {
    const std::scoped_lock lock(shared_->mutex);
    shared_->abandoned = true;
    shared_->changed.notify_all();
}

void Writer::write(Call call, std::vector<Texels> texels) {
    Job job{std::move(call), std::move(texels)};
    const size_t bytes = job.bytes();
    Shared& shared = *shared_;
    std::unique_lock lock(shared.mutex);
    shared.wait_until(lock,
                      [&] { return shared.queued_bytes == 0 || shared.queued_bytes + bytes <= max_queued_bytes; });
    if (shared.stopped) return;
    shared.queue.push_back(std::move(job));
    shared.queued_bytes += bytes;
    shared.changed.notify_all();
}

void Writer::wait() {
    std::unique_lock lock(shared_->mutex);
    shared_->wait_until(lock, [] { return false; });
}

std::optional<Writer::Outcome> Writer::outcome() const {
    const std::scoped_lock lock(shared_->mutex);
    return shared_->stopped ? std::optional(shared_->progress) : std::nullopt;
}

}  // namespace d4r::runtime::capture
