// Two small layers that each thread runs alone, on its quad's controls and its pixels' features.
//
// Their weights are specialisation constants, which become part of the instructions. Each is a pair of halves: for each
// layer [output][input], then the biases.

// Each calls f(name, number).
#define FOUR(f, name, n) f(name##a, n) f(name##b, n + 1) f(name##c, n + 2) f(name##d, n + 3)
#define TWENTY(f, name, n) \
    FOUR(f, name##a, n) FOUR(f, name##b, n + 4) FOUR(f, name##c, n + 8) FOUR(f, name##d, n + 12) FOUR(f, name##e, n + 16)
#define HUNDRED(f, name, n) \
    TWENTY(f, name##a, n) TWENTY(f, name##b, n + 20) TWENTY(f, name##c, n + 40) TWENTY(f, name##d, n + 60) TWENTY(f, name##e, n + 80)
#define EACH_WEIGHT(f) HUNDRED(f, weight_a, 0) HUNDRED(f, weight_b, 100) HUNDRED(f, weight_c, 200) HUNDRED(f, weight_d, 300)

#define DECLARE(name, n) layout(constant_id = FIRST_LOOK_CONSTANT + n) const uint name = 0;
EACH_WEIGHT(DECLARE)

const uint LOOK_INPUT_PAIRS = (PIXEL_FEATURES + CONTROLS) / 2;
const uint LOOK_PAIRS = LOOK_CHANNELS / 2;  // of each layer's outputs
const uint FIRST_LAYER_WORDS = LOOK_CHANNELS * LOOK_INPUT_PAIRS + LOOK_PAIRS;

uint look_words[FIRST_LAYER_WORDS + LOOK_CHANNELS * LOOK_PAIRS + LOOK_PAIRS];

// A packed FMA takes two inputs as they lie, so the halves of each sum are added at the end.
Pair[LOOK_PAIRS] look_layer(Pair inputs[LOOK_INPUT_PAIRS], uint pairs, uint first) {
    Pair outputs[LOOK_PAIRS];
    [[unroll]] for (uint n = 0; n < LOOK_PAIRS; ++n) {
        Pair even = Pair(0), odd = Pair(0);
        [[unroll]] for (uint i = 0; i < pairs; ++i) {
            even = fma(inputs[i], unpack_pair(look_words[first + 2 * n * pairs + i]), even);
            odd = fma(inputs[i], unpack_pair(look_words[first + (2 * n + 1) * pairs + i]), odd);
        }
        outputs[n] = Pair(even.x, odd.x) + Pair(even.y, odd.y) + unpack_pair(look_words[first + LOOK_CHANNELS * pairs + n]);
    }
    return outputs;
}

// Changes the first group of controls, and makes the third.
void look_again(uvec4 features[PIXEL_FEATURES / GROUP], inout uvec4 controls[FINE_CONTROLS / GROUP]) {
#define GATHER(name, n) look_words[n] = name;
    EACH_WEIGHT(GATHER)
    Pair values[LOOK_INPUT_PAIRS];
    [[unroll]] for (uint i = 0; i < PIXEL_FEATURES / 2; ++i) values[i] = unpack_pair(features[i / 4][i % 4]);
    [[unroll]] for (uint i = 0; i < CONTROLS / 2; ++i) values[PIXEL_FEATURES / 2 + i] = unpack_pair(controls[i / 4][i % 4]);
    Pair result[] = look_layer(values, LOOK_INPUT_PAIRS, 0);
    [[unroll]] for (uint i = 0; i < LOOK_PAIRS; ++i) values[i] = max(result[i], Pair(0));
    result = look_layer(values, LOOK_PAIRS, FIRST_LAYER_WORDS);
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        controls[0][i] = pack_pair(unpack_pair(controls[0][i]) + result[i]);
        controls[2][i] = pack_pair(result[4 + i]);
    }
}
