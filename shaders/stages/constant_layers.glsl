// Small layers that each thread runs alone. Their weights are specialisation constants, which become part of the
// instructions. Each is a pair of halves; engine/stages/stage_weights.cpp puts them in order.
//
// The kernel defines EACH_WEIGHT(f) from the macros below, and MOST_PAIRS, of any layer's inputs and outputs.

// Each calls f(name, number).
#define FOUR(f, name, n) f(name##a, n) f(name##b, n + 1) f(name##c, n + 2) f(name##d, n + 3)
#define TWENTY(f, name, n) \
    FOUR(f, name##a, n) FOUR(f, name##b, n + 4) FOUR(f, name##c, n + 8) FOUR(f, name##d, n + 12) FOUR(f, name##e, n + 16)
#define HUNDRED(f, name, n) \
    TWENTY(f, name##a, n) TWENTY(f, name##b, n + 20) TWENTY(f, name##c, n + 40) TWENTY(f, name##d, n + 60) TWENTY(f, name##e, n + 80)
#define FIVE_HUNDRED(f, name, n) \
    HUNDRED(f, name##a, n) HUNDRED(f, name##b, n + 100) HUNDRED(f, name##c, n + 200) HUNDRED(f, name##d, n + 300) HUNDRED(f, name##e, n + 400)

#define DECLARE(name, n) layout(constant_id = FIRST_WEIGHT_CONSTANT + n) const uint name = 0;
EACH_WEIGHT(DECLARE)
#define LIST(name, n) name,
uint weight_words[] = uint[](EACH_WEIGHT(LIST) 0u);

Pair channels[MOST_PAIRS];  // a layer's inputs, and then its outputs

void set_channels(uint first, Four values) {
    channels[first / 2] = values.xy;
    channels[first / 2 + 1] = values.zw;
}

Four get_channels(uint first) { return Four(channels[first / 2], channels[first / 2 + 1]); }

#ifdef HALVES
Pair flip(Pair pair) { return FREE_SWIZZLES ? pair.yx : flipped(pack_pair(pair)); }
#else
Pair flip(Pair pair) { return pair.yx; }
#endif

// Returns where the next layer's weights begin. A pair of outputs takes each pair of inputs as it lies and then flipped,
// so that no FMA repeats half an operand and no sum needs its halves added.
uint run_layer(uint inputs, uint outputs, bool relu, uint first) {
    Pair sums[MOST_PAIRS];
    [[unroll]] for (uint i = 0; i < inputs; ++i) {
        const Pair value = i % 2 == 0 ? channels[i / 2] : flip(channels[i / 2]);
        [[unroll]] for (uint n = 0; n < outputs / 2; ++n) {
            const Pair weight = unpack_pair(weight_words[first + (i + 1) * outputs / 2 + n]);
            sums[n] = fma(value, weight, i == 0 ? unpack_pair(weight_words[first + n]) : sums[n]);
        }
    }
    [[unroll]] for (uint n = 0; n < outputs / 2; ++n) channels[n] = relu ? max(sums[n], Pair(0)) : sums[n];
    return first + (inputs + 1) * outputs / 2;
}
