#include "tests/support/rig.hpp"

#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "tools/client/ffx.hpp"
#include "tools/client/files.hpp"
#include "tools/client/library.hpp"
#include "tools/client/sdk.hpp"
#include "tools/client/vulkan_device.hpp"
#include "tools/client/xess.hpp"
#include "tools/gpu/interposer.hpp"

namespace d4r::games {
namespace {

#ifdef _WIN32
constexpr bool is_windows = true;
#else
constexpr bool is_windows = false;
#endif

std::mutex log_mutex;
std::vector<std::string> log_lines;

void keep_line(const char* message) {
    const std::scoped_lock lock(log_mutex);
    log_lines.emplace_back(message);
}

bool is_one_line_with(const std::vector<std::string>& lines, std::string_view words) {
    for (const std::string& line : lines) UNSCOPED_INFO("logged: " << line);
    return lines.size() == 1 && lines[0].find(words) != std::string::npos;
}

const Library& library() {
    static const Library loaded(utf8_path(library_path()));
    return loaded;
}

HostOptions host_options(DeviceOptions device, Front front) {
    device.validate = !is_windows;
    const std::string path = library_path(front, device.api);
    return {.device = std::move(device), .front = front, .library = path, .initialise = false};
}

struct CostCounter {
    template <test::FunctionName name, typename Function, typename... Arguments>
    static auto call(Function real, Arguments... arguments) {
        constexpr std::string_view function = name.view();
        if (function == "vkAllocateMemory" || function == "vkCreateDescriptorPool") ++counted.allocations;
        if (function == "vkCreateComputePipelines") ++counted.pipelines;
        if (function.find("Wait") != std::string_view::npos) ++counted.waits;
        return real(arguments...);
    }

    static inline Costs counted;
};

/// The first, unless the variable names another.
template <typename Choice, size_t count>
Choice chosen_by(const char* variable, const Choice (&choices)[count]) {
    const char* wanted = std::getenv(variable);
    for (const Choice choice : choices) {
        if (wanted == nullptr || name(choice) == wanted) return choice;
    }
    throw Error(std::string(variable) + " is unknown");
}

std::unique_ptr<Rig> shared_rig;
/// FidelityFX and XeSS keep a device's pipelines only while it has a context.
std::unique_ptr<Feature> keeper;

const Rig& rig_for_a_row() {
    if (!shared_rig) {
        shared_rig = std::make_unique<Rig>(DeviceOptions{.api = chosen_by("GAMES_API", all_apis), .features = 0},
                                           Rig::Start::bare, chosen_by("GAMES_ABI", all_fronts));
        test::Interposer<CostCounter>::next = vkGetDeviceProcAddr;
        const VulkanLoaders counting{.device = test::Interposer<CostCounter>::get_device_proc_addr};
        if (shared_rig->front() == Front::ngx) {
            shared_rig->ngx().has_vague_ranges = true;
            REQUIRE(shared_rig->init(counting) == Result::success);
        } else {
            shared_rig->abi().start(counting);
            keeper = shared_rig->abi().create(nullptr, {.render = {16, 16}, .output = {32, 32}});
        }
    }
    if (shared_rig->front() == Front::ngx) repeat_log();
    std::ignore = take_log();
    return *shared_rig;
}

/// Validation names whatever the library has left on the device when that is destroyed.
class RigCloser final : public Catch::EventListenerBase {
public:
    using EventListenerBase::EventListenerBase;

    void testRunEnded(const Catch::TestRunStats& /*stats*/) override {
        test::ValidationCheck::tests_are_over = true;
        keeper.reset();
        if (shared_rig) shared_rig->abi().stop();
        shared_rig.reset();
    }
};

CATCH_REGISTER_LISTENER(RigCloser)

}  // namespace

std::string library_path(Front front, Api api) {
    if (const char* path = std::getenv("D4R_NGX_LIBRARY"); path && front == Front::ngx) return path;
    // Under Wine, tests run beside copies of the DLLs.
    return to_string(is_windows ? find_library(front, api) : D4R_BUILD / built_library(front, api));
}

void* find_symbol(const char* name) {
    return library().symbol(name);
}

const ngx::vulkan::Exports& api() {
    static const auto exports = library().exports<ngx::vulkan::Exports>();
    return exports;
}

OwnedParameters new_parameters() {
    ngx::Parameters* parameters = nullptr;
    REQUIRE(api().AllocateParameters(&parameters) == Result::success);
    return {parameters, api().DestroyParameters};
}

const ngx::CommonInfo& logging_info() {
    static const ngx::CommonInfo info{.log = [](const char* line, ngx::LogLevel, ngx::Feature) { keep_line(line); },
                                      .log_level = ngx::LogLevel::on,
                                      .log_exclusive = true};
    return info;
}

void repeat_log() {
    api().Init(0, nullptr, nullptr, nullptr, nullptr, 0);  // any Init does that, even one that is refused
    std::ignore = take_log();
}

std::vector<std::string> take_log() {
    const std::scoped_lock lock(log_mutex);
    return std::exchange(log_lines, {});
}

std::vector<std::string> take_complaints() {
    std::vector<std::string> lines = take_log();
    std::erase_if(
        lines, [](const std::string& line) { return line.starts_with("d4r info") || line.starts_with("d4r debug"); });
    return lines;
}

bool logged_once(std::string_view words) {
    return is_one_line_with(take_log(), words);
}

bool complained_once(std::string_view words) {
    return is_one_line_with(take_complaints(), words);
}

Rig::Rig(const DeviceOptions& options, Start start, Front front) try
    : Host(host_options(options, front)), start_(start) {
    if (options.api == Api::vulkan && vulkan().enabled_features() != options.features) {
        throw Unavailable("this GPU lacks features that the test needs");
    }
    if (front != Front::ngx) redirect_log(keep_line);
    if (start == Start::bare) return;
    if (front == Front::ngx) {
        REQUIRE(init() == Result::success);
    } else {
        abi().start({});
    }
    std::ignore = take_log();
} catch (const Unavailable& reason) {
    SKIP(reason.what());
}

Rig::~Rig() {
    if (start_ == Start::initialised) abi().stop();
}

Result as_result(Front front, Code code) {
    if (code == 0) return Result::success;
    return static_cast<Result>(front == Front::ngx ? static_cast<uint32_t>(code)
                                                   : 0xE0000000U | static_cast<uint16_t>(code));
}

Result Rig::refusal(Result ngx_code) const {
    switch (front()) {
    case Front::ffx: return as_result(front(), static_cast<Code>(ffx::Result::runtime_error));
    case Front::xess: return as_result(front(), static_cast<Code>(xess::Result::invalid_argument));
    case Front::d4r:
        return as_result(front(),
                         ngx_code == Result::invalid_parameter ? D4R_ERROR_INVALID_ARGUMENT : D4R_ERROR_FORMAT);
    default: return ngx_code;
    }
}

bool Rig::has(const Format& format) const {
    return device().has(format) && (front() != Front::ffx || device().api() != Api::vulkan || Ffx::has(format));
}

void Rig::restart(VulkanLoaders loaders) const {
    ngx().shutdown();
    REQUIRE(init(loaders) == Result::success);
    std::ignore = take_log();
}

Row::Row() : rig(rig_for_a_row()) {}

// NOLINTNEXTLINE(bugprone-exception-escape): FAIL_CHECK reports without throwing
Row::~Row() {
    for (const std::string& line : take_complaints()) FAIL_CHECK(line);
}

std::optional<Costs> Row::costs() const {
    return rig.device().api() == Api::vulkan && rig.front() != Front::xess ? std::optional(CostCounter::counted)
                                                                           : std::nullopt;
}

Variable::Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* usual = std::getenv(name)) usual_ = usual;
    put(value);
}

void Variable::put(const std::string& value) const {
#ifdef _WIN32
    _putenv_s(name_, value.c_str());
#else
    value.empty() ? unsetenv(name_) : setenv(name_, value.c_str(), 1);
#endif
}

}  // namespace d4r::games
