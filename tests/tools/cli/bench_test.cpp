#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "program.hpp"

using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("bench reports every figure as JSON", "[bench]") {
    const Workspace work;
    const bool robust = GENERATE(false, true);
    Arguments arguments{"bench",       "--preset=e", "--backend=FP16", "--output=65x47",
                        "--warm-up=4", "--frames=1", "--json"};
    if (robust) arguments.emplace_back("--robust");
    const auto report = nlohmann::json::parse(work.succeed(arguments));
    CAPTURE(report.dump());

    CHECK(!report.at("device").get<std::string>().empty());
    CHECK(report.at("preset").get<std::string>() == "E");
    CHECK(report.at("backend").get<std::string>() == "fp16");
    CHECK(report.at("render").dump() == "[33,24]");
    CHECK(report.at("robust").get<bool>() == robust);
    for (const char* key : {"total_ms", "trunk_ms", "memory_mib", "record_us"}) CHECK(report.at(key).get<double>() > 0);
    CHECK(report.at("trunk_ms").get<double>() == report.at("stages").at("trunk").get<double>());

    // With one timed frame the medians are that frame's own times, so the stages lie within the whole.
    double stages_ms = 0;
    for (const auto& stage : report.at("stages")) stages_ms += stage.get<double>();
    CHECK(stages_ms <= report.at("total_ms").get<double>() + 0.001);
}

TEST_CASE("bench prints a table by default", "[bench]") {
    CHECK_THAT(
        Workspace().succeed({"bench", "--output=32x32", "--warm-up=0", "--frames=2", "--device=0", "--backend=fp16"}),
        ContainsSubstring("whole frame") && ContainsSubstring("trunk") && ContainsSubstring("MiB"));
}

TEST_CASE("bench times the stages through every ABI", "[bench]") {
    const auto report = nlohmann::json::parse(
        Workspace().succeed({"bench", "--abi", GENERATE("ffx", "xess", "d4r"), "--output=32x32", "--warm-up=0",
                             "--frames=2", "--preset=lite", "--backend=fp16", "--json"}));
    CHECK(report.at("preset").get<std::string>() == "lite");
    for (const char* key : {"total_ms", "trunk_ms", "memory_mib"}) CHECK(report.at(key).get<double>() > 0);
}
