// A blind, quick and repeatable stand-in for libFuzzer. `./dev sanitize` runs it too.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstring>
#include <random>

#include "tests/fuzz/targets.hpp"
#include "tools/client/files.hpp"

namespace d4r::fuzz {
namespace {

constexpr int mutants = 2000;
constexpr std::array<uint32_t, 12> awkward_words{0,    1,     2,          3,          16,         255,
                                                 4096, 65536, 0x7C007C00, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};

void mutate(Bytes& bytes, std::mt19937& random) {
    if (bytes.size() < 2 * sizeof(uint32_t)) return;
    const auto below = [&](size_t end) { return static_cast<ptrdiff_t>(random() % end); };
    // Headers and tables are at the front.
    const size_t reach = std::min<size_t>(bytes.size() - sizeof(uint32_t), size_t{64} << below(10));
    const auto at = bytes.begin() + below(reach);
    switch (below(8)) {
    case 0: bytes.resize(below(bytes.size())); break;
    case 1: bytes.erase(at, at + 1 + below(sizeof(uint32_t))); break;
    case 2: bytes.insert(at, 1 + below(16), static_cast<uint8_t>(random())); break;
    case 3: *at = bytes[below(bytes.size())]; break;
    case 4:
    case 5: *at ^= 1U << below(8); break;
    default:
        std::memcpy(&*at - (at - bytes.begin()) % sizeof(uint32_t), &awkward_words[below(awkward_words.size())],
                    sizeof(uint32_t));
    }
}

}  // namespace

TEST_CASE("a reader takes its seeds, and takes or cleanly refuses their mutants", "[fuzz]") {
    const Target& target = *GENERATE(&model, &capture, &sequence, &exr);
    CAPTURE(target.name);
    const std::vector<Bytes> seeds = target.seeds();
    REQUIRE(!seeds.empty());
    for (const Bytes& seed : seeds) REQUIRE(target.accepts(seed));

    std::mt19937 random(1);
    int accepted = 0;
    for (int mutant = 0; mutant < mutants; ++mutant) {
        CAPTURE(mutant);
        Bytes bytes = seeds[mutant % seeds.size()];
        for (auto changes = 1 + random() % 3; changes > 0; --changes) mutate(bytes, random);
        REQUIRE_NOTHROW(accepted += target.accepts(bytes));
    }
    // With none taken, the mutants would be stopping at a checksum.
    CHECK(accepted > mutants / 100);
    CHECK(accepted < mutants);
}

TEST_CASE("each file that once broke a reader is refused", "[fuzz]") {
    int files = 0;
    for (const Target* target : {&model, &capture, &sequence, &exr}) {
        for (const auto& entry : std::filesystem::directory_iterator(FINDINGS_FOLDER)) {
            if (!entry.path().filename().string().starts_with(std::string(target->name) + "-")) continue;
            CAPTURE(entry.path());
            CHECK_FALSE(target->accepts(client::read_file(entry.path(), entry.file_size())));
            ++files;
        }
    }
    CHECK(files > 0);
}

}  // namespace d4r::fuzz
