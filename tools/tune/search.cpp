#include "tools/tune/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

namespace d4r::tune {
namespace {

constexpr uint32_t trial_runs = 5;
constexpr uint32_t final_runs = 21;

uint32_t nudged(uint32_t value, Choices choices, std::mt19937& random) {
    const auto now = std::ranges::lower_bound(choices, value) - choices.begin();
    const auto step = static_cast<ptrdiff_t>(random() % 5) - 2;
    return choices[std::clamp<ptrdiff_t>(now + step, 0, std::ssize(choices) - 1)];
}

/// Other words, such as a type's name, are passed over.
Fields numbers_in(std::string row) {
    std::ranges::replace_if(row, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
    std::istringstream words(row);
    Fields numbers;
    for (std::string word; words >> word;) {
        if (word == "true" || word == "false") {
            numbers.push_back(word == "true" ? 1 : 0);
        } else if (uint32_t value = 0; std::istringstream(word) >> value) {
            numbers.push_back(value);
        }
    }
    return numbers;
}

}  // namespace

void set_knobs(const Knobs& knobs, const Fields& fields) {
    for (size_t i = 0; i < knobs.size(); ++i) {
        std::visit([&]<typename T>(T* field) { *field = static_cast<T>(fields[i]); }, knobs[i].field);
    }
}

Slot::Slot(std::string own_name, uint32_t first_part, uint32_t parts, Start own_start, const Knobs& knobs)
    : name(std::move(own_name)), first(first_part), end(first_part + parts), start(own_start) {
    for (const Knob& knob : knobs) {
        fields.push_back(std::visit([](const auto* field) -> uint32_t { return *field; }, knob.field));
        choices.push_back(knob.choices);
    }
}

Search::Search(Bench& bench, std::unique_ptr<Subject> subject, std::vector<std::string> only, bool with_statistics)
    : bench_(&bench),
      subject_(std::move(subject)),
      slots_(subject_->slots()),
      parts_(std::ranges::max(slots_, {}, &Slot::end).end),
      only_(std::move(only)),
      with_statistics_(with_statistics),
      trials_(slots_.size()) {
    for (const std::string& name : only_) {
        if (std::ranges::count(slots_, name, &Slot::name) == 0)
            throw std::runtime_error("there is no dispatch " + name);
    }
}

Search::Trial Search::build(const Candidate& candidate) const {
    const VkPipelineCreateFlags flags = with_statistics_ ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    return {candidate, subject_->build(slots_[candidate.first], candidate.second, flags)};
}

bool Search::build_seed() {
    std::unique_lock lock(mutex_);
    if (seeded_ == slots_.size()) {
        return false;
    }
    if (const size_t slot = seeded_++; slots_[slot].start != Start::none) {
        const Candidate& seed = *tried_.emplace(slot, slots_[slot].fields).first;
        lock.unlock();
        trials_[slot].push_back(build(seed));
    }
    return true;
}

std::optional<Search::Chain> Search::fastest(uint32_t first, uint32_t end) const {
    std::map<uint32_t, std::pair<double, Chain>> reached{{first, {}}};
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
        const auto from = reached.find(slots_[slot].first);
        if (from == reached.end() || trials_[slot].empty()) continue;
        auto [time, chain] = from->second;
        chain.push_back(&trials_[slot].front());
        // A wrong one serves only where there is no other.
        time += chain.back()->measured.is_wrong ? 1e9 : chain.back()->measured.microseconds;
        if (const auto to = reached.find(slots_[slot].end); to == reached.end() || time < to->second.first) {
            reached[slots_[slot].end] = {time, chain};
        }
    }
    return reached.contains(end) ? std::optional(reached[end].second) : std::nullopt;
}

std::optional<Kernels> Search::around(size_t slot, const Kernel* kernel) const {
    const std::optional<Chain> before = fastest(0, slots_[slot].first);
    const std::optional<Chain> after = fastest(slots_[slot].end, parts_);
    if (!before || !after) {
        return std::nullopt;
    }
    Kernels network;
    for (const Trial* trial : *before) network.push_back(trial->kernel.get());
    network.push_back(kernel);
    for (const Trial* trial : *after) network.push_back(trial->kernel.get());
    return network;
}

Kernels Search::table() const {
    Kernels network;
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
        if (slots_[slot].start != Start::table) continue;
        const Candidate seed{slot, slots_[slot].fields};
        network.push_back(std::ranges::find(trials_[slot], seed, &Trial::candidate)->kernel.get());
    }
    return network;
}

void Search::make_reference() {
    bench_->set_reference(subject_->tensors(), table());
}

void Search::measure(Trial& trial, uint32_t runs) const {
    const Kernel* kernel = trial.kernel.get();
    trial.measured = bench_->measure(subject_->tensors(), around(trial.candidate.first, kernel).value(), kernel, runs);
}

void Search::measure_seeds() {
    for (std::vector<Trial>& seed : trials_) {
        if (!seed.empty()) measure(seed.front(), trial_runs);
    }
}

bool Search::suggest(const std::string& row) {
    const Fields numbers = numbers_in(row);
    const size_t before = suggested_.size();
    for (size_t index = 0; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        Fields fields = numbers;
        fields.resize(slot.fields.size());  // flags that a row leaves out at its end are false
        bool suits = numbers.size() <= fields.size() && around(index, nullptr);
        for (size_t i = 0; suits && i < fields.size(); ++i) {
            suits = slot.choices[i].empty() ? fields[i] == slot.fields[i]
                                            : std::ranges::count(slot.choices[i], fields[i]) != 0;
        }
        if (suits && subject_->fits(slot, fields)) suggested_.emplace_back(index, fields);
    }
    return suggested_.size() > before;
}

/// Any tiling of the slot, or one a few changes from `near`. Empty if many tries find none.
std::optional<Fields> Search::draw(const Slot& slot, const Fields* near, std::mt19937& random) const {
    std::vector<size_t> free;
    for (size_t i = 0; i < slot.choices.size(); ++i) {
        if (!slot.choices[i].empty()) free.push_back(i);
    }
    const auto nudge = [&](Fields& fields) {
        const size_t i = free[random() % free.size()];
        fields[i] = nudged(fields[i], slot.choices[i], random);
        return i;
    };
    Fields moved = near != nullptr ? *near : slot.fields;
    if (random() % 2 == 0) nudge(moved);
    const size_t held = nudge(moved);
    for (int attempt = 0; attempt < (near != nullptr ? 2000 : 500000); ++attempt) {
        Fields fields = moved;
        if (near != nullptr) {
            // Whatever else must change for the move to fit is found by chance, the fewer changes the sooner.
            for (int i = 0; i < (attempt + 199) / 200; ++i) nudge(fields);
            fields[held] = moved[held];
        } else {
            for (const size_t i : free) fields[i] = slot.choices[i][random() % slot.choices[i].size()];
        }
        if (subject_->fits(slot, fields) && subject_->is_promising(slot, fields)) {
            return fields;
        }
    }
    return std::nullopt;
}

std::optional<Search::Candidate> Search::next_candidate(std::mt19937& random) {
    std::unique_lock lock(mutex_);
    if (!suggested_.empty()) {
        const Candidate candidate = suggested_.front();
        suggested_.pop_front();
        return tried_.insert(candidate).second ? std::optional(candidate) : std::nullopt;
    }
    // Slow dispatches that are in use have the most to gain.
    const Chain in_use = fastest(0, parts_).value();
    std::vector<double> shares(slots_.size());
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
        if (around(slot, nullptr) && (only_.empty() || std::ranges::count(only_, slots_[slot].name) != 0)) {
            const Trial* best = trials_[slot].empty() ? nullptr : &trials_[slot].front();
            shares[slot] = best == nullptr ? 1
                                           : std::pow(best->measured.microseconds, 0.75) *
                                                 (std::ranges::count(in_use, best) != 0 ? 1 : 0.2);
        }
    }
    if (std::ranges::max(shares) == 0) {
        return std::nullopt;
    }
    const size_t slot = std::discrete_distribution<size_t>(shares.begin(), shares.end())(random);
    const size_t rank = std::geometric_distribution<size_t>(0.6)(random);
    const bool explore = rank >= trials_[slot].size() || random() % 8 == 0;
    const Fields near = explore ? Fields() : trials_[slot][rank].candidate.second;
    lock.unlock();

    const std::optional<Fields> fields = draw(slots_[slot], explore ? nullptr : &near, random);
    lock.lock();
    return fields && tried_.emplace(slot, *fields).second ? std::optional(Candidate(slot, *fields)) : std::nullopt;
}

void Search::try_one(std::mt19937& random) {
    if (const std::optional<Candidate> candidate = next_candidate(random)) {
        Trial trial = build(*candidate);
        const std::scoped_lock lock(mutex_);
        measure(trial, trial_runs);
        trials_[candidate->first].push_back(std::move(trial));
        std::ranges::sort(trials_[candidate->first], {}, &Trial::measured);
    }
}

void Search::report_slot(size_t slot, size_t rows) {
    std::vector<Trial>& trials = trials_[slot];
    // The best of many short measurements is partly luck, so the leaders run again.
    const std::span leaders = std::span(trials).first(std::min<size_t>(trials.size(), 3));
    for (Trial& trial : leaders) measure(trial, final_runs);
    std::ranges::sort(leaders, {}, &Trial::measured);

    const auto wrong = std::ranges::count_if(trials, [](const Trial& trial) { return trial.measured.is_wrong; });
    fmt::print("{}: {} tried, {} wrong\n", slots_[slot].name, trials.size(), wrong);
    for (size_t i = 0; i < trials.size(); ++i) {
        const auto& [candidate, kernel, measured] = trials[i];
        const bool is_present = slots_[slot].start == Start::table && candidate.second == slots_[slot].fields;
        if (i < rows || is_present || std::cmp_equal(i + wrong, trials.size())) {
            fmt::print("{:7.1f} {}{}{}{}\n", measured.microseconds, subject_->text(slots_[slot], candidate.second),
                       with_statistics_ ? statistics(bench_->context(), kernel->pipeline()) : "",
                       is_present ? " (present)" : "",
                       measured.is_wrong ? fmt::format(" WRONG by {}", measured.error) : "");
        }
    }
}

void Search::report(size_t rows_per_slot) {
    const std::scoped_lock lock(mutex_);
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
        if (!trials_[slot].empty()) report_slot(slot, rows_per_slot);
    }
    const Chain best = fastest(0, parts_).value();
    Kernels network;
    for (const Trial* trial : best) network.push_back(trial->kernel.get());
    for (const auto& [name, kernels] : {std::pair("present", table()), std::pair("fastest", network)}) {
        const Measurement whole = bench_->measure(subject_->tensors(), kernels, nullptr, 3 * final_runs);
        fmt::print("{} table: {:.1f}, largest error {:.4f}\n", name, whole.microseconds, whole.error);
    }
    for (const Trial* trial : best) {
        fmt::print("    {}\n", subject_->text(slots_[trial->candidate.first], trial->candidate.second));
    }
}

}  // namespace d4r::tune
