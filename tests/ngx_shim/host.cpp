#include "tests/ngx_shim/host.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace d4r::ngx {
namespace {

std::mutex log_mutex;
std::vector<std::string> log_lines;

void keep_line(const char* message, LogLevel /*level*/, Feature /*source*/) {
    const std::scoped_lock lock(log_mutex);
    log_lines.emplace_back(message);
}

}  // namespace

void* find_symbol(const char* name) {
    static void* const library = [] {
        const char* path = std::getenv("D4R_NGX_LIBRARY");
        if (!path) throw std::runtime_error("D4R_NGX_LIBRARY must name the library to test");
        if (void* opened = dlopen(path, RTLD_NOW)) return opened;
        throw std::runtime_error(dlerror());
    }();
    return dlsym(library, name);
}

const vulkan::Exports& api() {
    static const vulkan::Exports exports = [] {
        vulkan::Exports loaded;
        if (const char* missing = loaded.load(find_symbol)) throw std::runtime_error(std::string("no ") + missing);
        return loaded;
    }();
    return exports;
}

const CommonInfo& logging_info() {
    static const CommonInfo info{.log = keep_line, .log_level = LogLevel::on, .log_exclusive = true};
    return info;
}

std::vector<std::string> take_log() {
    const std::scoped_lock lock(log_mutex);
    return std::exchange(log_lines, {});
}

bool logged_once(std::string_view text) {
    const auto lines = take_log();
    for (const auto& line : lines) UNSCOPED_INFO("logged: " << line);
    return lines.size() == 1 && lines[0].find(text) != std::string::npos;
}

OwnedParameters new_parameters() {
    Parameters* parameters = nullptr;
    REQUIRE(api().AllocateParameters(&parameters) == Result::success);
    return {parameters, api().DestroyParameters};
}

Host::Host(engine::Backend backend) : gpu_(backend) {
    REQUIRE(init() == Result::success);
    std::ignore = take_log();
}

Host::~Host() {
    shutdown_(device());
}

Result Host::init() const {
    const engine::BorrowedDevice& vk = gpu_.borrowed();
    return api().Init_Ext2(1, L".", vk.instance, vk.physical_device, vk.device, vk.get_instance_proc_addr,
                           vk.get_device_proc_addr, api_version, &logging_info());
}

OwnedParameters Host::capabilities() const {
    Parameters* parameters = nullptr;
    REQUIRE(api().GetCapabilityParameters(&parameters) == Result::success);
    return {parameters, api().DestroyParameters};
}

}  // namespace d4r::ngx
