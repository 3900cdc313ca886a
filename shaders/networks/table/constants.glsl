// The specialisation constants of chain.comp: a Chain, word by word.
#include "networks/table/interface.h"

layout(local_size_x_id = 0) in;
const uint THREADS = gl_WorkGroupSize.x;
layout(constant_id = 1) const uint LANES = 1;
layout(constant_id = 2) const uint SHARED_GROUPS = 1;
layout(constant_id = 3) const uint UNIFORM_GROUPS = 1;
layout(constant_id = 4) const uint STEPS = 1;
layout(constant_id = 5) const uint SOURCE_LEVEL = 0;
layout(constant_id = 6) const uint BEFORE = 0;
layout(constant_id = 7) const uint EDGE = 0;
layout(constant_id = 8) const bool ROLLED = false;

// GLSL cannot specialise a structure, so its words are declared four at a time.
#define DECLARE_WORDS(name, id)                       \
    layout(constant_id = id) const uint name##0 = 1;     \
    layout(constant_id = id + 1) const uint name##1 = 1; \
    layout(constant_id = id + 2) const uint name##2 = 1; \
    layout(constant_id = id + 3) const uint name##3 = 1;
#define WORDS(name) name##0, name##1, name##2, name##3
#define DECLARE_STEP(name, id)       \
    DECLARE_WORDS(name##_a, id)      \
    DECLARE_WORDS(name##_b, id + 4)  \
    DECLARE_WORDS(name##_c, id + 8)  \
    DECLARE_WORDS(name##_d, id + 12) \
    DECLARE_WORDS(name##_e, id + 16) \
    Step name() { return Step(WORDS(name##_a), WORDS(name##_b), WORDS(name##_c), WORDS(name##_d), Tile(WORDS(name##_e))); }

DECLARE_WORDS(source_word, 9)
Tile source_tile() { return Tile(WORDS(source_word)); }

DECLARE_STEP(first_step, 13)
DECLARE_STEP(second_step, 33)
DECLARE_STEP(third_step, 53)

bool has(Step step, uint flag) { return (step.flags & flag) != 0; }
