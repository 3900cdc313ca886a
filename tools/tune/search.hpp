// The search for one network's tilings on one backend: mostly changes to the fastest so far, and some at random.
#pragma once

#include "tools/tune/bench.hpp"

#include <deque>
#include <random>
#include <set>

namespace d4r::tune {

class Search {
public:
    /// Draws only for the slots named in `only`, unless that is empty.
    Search(Bench& bench, std::unique_ptr<Subject> subject, std::vector<std::string> only, bool with_statistics);

    /// Builds one more of the tilings that the slots start from, which surround a candidate while it is measured; false
    /// if none is left.
    bool build_seed();
    /// The rest need every seed.
    void make_reference();
    void measure_seeds();
    /// Has a printed row tried before any is drawn. False if it fits no slot.
    bool suggest(const std::string& row);
    /// Draws, builds and measures a candidate. Like build_seed(), it may run on many threads.
    void try_one(std::mt19937& random);
    /// Other threads may still be building. Their results come too late.
    void report(size_t rows_per_slot);

private:
    using Candidate = std::pair<size_t, Fields>;  ///< with the index of its slot

    struct Trial {
        Candidate candidate;
        std::unique_ptr<const Kernel> kernel;
        Measurement measured;
    };
    using Chain = std::vector<const Trial*>;

    [[nodiscard]] Trial build(const Candidate& candidate) const;
    /// The fastest trials that cover these parts, if any do.
    [[nodiscard]] std::optional<Chain> fastest(uint32_t first, uint32_t end) const;
    /// The fastest network that has this kernel in this slot, if the other slots can surround it.
    [[nodiscard]] std::optional<Kernels> around(size_t slot, const Kernel* kernel) const;
    [[nodiscard]] Kernels table() const;
    void measure(Trial& trial, uint32_t runs) const;
    [[nodiscard]] std::optional<Fields> draw(const Slot& slot, const Fields* near, std::mt19937& random) const;
    [[nodiscard]] std::optional<Candidate> next_candidate(std::mt19937& random);
    void report_slot(size_t slot, size_t rows);

    Bench* bench_;
    std::unique_ptr<Subject> subject_;
    std::vector<Slot> slots_;  ///< by their first parts
    uint32_t parts_;
    std::vector<std::string> only_;
    bool with_statistics_;

    std::mutex mutex_;
    size_t seeded_ = 0;
    std::vector<std::vector<Trial>> trials_;  ///< for each slot: correct ones first, by time
    std::set<Candidate> tried_;
    std::deque<Candidate> suggested_;
};

}  // namespace d4r::tune
