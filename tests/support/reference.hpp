// What the Windows tests compare their pictures with.
#pragma once

#include "tests/support/player.hpp"

namespace d4r::games {

/// Half the output size, with half floats for colour and motion, as most games have.
inline const Habits usual{.scene = {.output = {72, 40}},
                          .render = {36, 20},
                          .colour = {formats::rgba16f},
                          .motion = {formats::rg16f},
                          .output = {formats::rgba16f}};

/// The likeness of a clip's last picture to that of a Vulkan game with those habits.
[[nodiscard]] inline double match_db(const Image& output) {
    static const Image expected = play(Rig(), usual).back();
    return likeness(output, expected);
}

}  // namespace d4r::games
