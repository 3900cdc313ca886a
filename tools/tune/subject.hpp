// What the search needs to know of a network. To it a tiling is a row of numbers.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/base/target.hpp"
#include "engine/models/model.hpp"

#include <variant>

namespace d4r::tune {

using Fields = std::vector<uint32_t>;
using Choices = std::span<const uint32_t>;

inline constexpr auto flag_choices = std::to_array<uint32_t>({0, 1});
inline constexpr auto power_choices = std::to_array<uint32_t>({1, 2, 4, 8, 16});

/// A field of a network's own tiling. Without choices it stays as it is.
struct Knob {
    std::variant<uint32_t*, bool*> field;
    Choices choices;
};
/// In the order in which a row is printed.
using Knobs = std::vector<Knob>;

void set_knobs(const Knobs& knobs, const Fields& fields);

/// Where the tiling that a slot starts from comes from.
enum class Start : uint8_t {
    table,  ///< the engine runs it
    guess,
    none,  ///< only its fields without choices mean anything
};

/// A run of the network's parts that one tiling can cover. Slots may overlap.
struct Slot {
    Slot(std::string own_name, uint32_t first_part, uint32_t parts, Start own_start, const Knobs& knobs);

    std::string name;
    uint32_t first, end;
    Start start;
    Fields fields;
    std::vector<Choices> choices;
};

/// A slot's dispatches under one tiling.
class Kernel {
public:
    Kernel() = default;
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;
    virtual ~Kernel() = default;

    [[nodiscard]] virtual const engine::vk::Pipeline& pipeline() const = 0;
    /// Without a barrier at either end. `next` is of the same subject, or null.
    virtual void record(const engine::vk::Commands& commands, const Kernel* next) const = 0;
};

struct Tensors {
    VkDescriptorBufferInfo input{};  ///< halves
    std::vector<const engine::vk::Buffer*> results;
    bool are_bytes = false;
    float tolerance = 0;  ///< between the results of two correct tilings or backends
};

/// One network on one backend, with its weights and buffers. Its members may be called from any thread.
class Subject {
public:
    Subject() = default;
    Subject(const Subject&) = delete;
    Subject& operator=(const Subject&) = delete;
    virtual ~Subject() = default;

    [[nodiscard]] virtual std::vector<Slot> slots() const = 0;
    [[nodiscard]] virtual Tensors tensors() const = 0;
    [[nodiscard]] virtual bool fits(const Slot& slot, const Fields& fields) const = 0;
    /// Whether a tiling that fits is worth the time to compile.
    [[nodiscard]] virtual bool is_promising(const Slot& slot, const Fields& fields) const = 0;
    /// As the engine's tables have it.
    [[nodiscard]] virtual std::string text(const Slot& slot, const Fields& fields) const = 0;
    [[nodiscard]] virtual std::unique_ptr<Kernel> build(const Slot& slot, const Fields& fields,
                                                        VkPipelineCreateFlags flags) const = 0;
};

class Bench;

/// All of it outlives the subject.
struct SubjectDesc {
    Bench* bench = nullptr;
    const engine::Model* model = nullptr;
    engine::Capabilities caps;
    VkExtent2D output{};
};

[[nodiscard]] std::unique_ptr<Subject> unet_subject(const SubjectDesc& desc);
[[nodiscard]] std::unique_ptr<Subject> transformer_subject(const SubjectDesc& desc);
[[nodiscard]] std::unique_ptr<Subject> table_subject(const SubjectDesc& desc);

}  // namespace d4r::tune
