// What the host and the stage shaders agree on. This file is both GLSL and C++ (see engine/stages/interface.hpp).

// A workgroup's tile of tokens. A token is 2x2 quads, a quad is 2x2 output pixels, and a thread takes one quad.
const uint TILE_WIDTH = 8;  // its height is specialised

const uint FEATURES = 32;       // for each quad
const uint CONTROLS = 16;       // for each quad, with its recurrent state
const uint FINE_CONTROLS = 24;  // with two more for each pixel
const uint TABLE_FEATURES = 16;
const uint TABLE_CONTROLS = 16;
const uint DIRECT_FEATURES = 28;
const uint DIRECT_FIRST = 24;  // channels of the hidden layers
const uint DIRECT_SECOND = 20;
const uint DIRECT_CONTROLS = 18;
const uint EMBED_CHUNK = 16;  // of a quad's features, which are embedded a chunk at a time
const uint TOKEN_CHANNELS = 16;
const uint DECODED_CHANNELS = 32;
const uint WIDE_TOKEN_CHANNELS = 64;  // the transformer's
const uint FUSED_CHANNELS = 128;
const uint PIXEL_FEATURES = 16;  // the first ones, which the second look computes again
const uint LOOK_CHANNELS = 16;
const uint ANY_KEEP = 100;  // as most_keep: no limit

// The specialisation constants, in the order of their numbers.
struct StageShape {
    uint threads;
    uint tile_rows;
    uint lanes;        // of a subgroup: exactly on matrices, else at least
    uint lane_tokens;  // on vectors
    uint matrix_m, matrix_n, matrix_k;
    uint dense;
    uint upscale_alpha;
    uint token_channels;
    uint looks_again;
    uint state_in_guide;
    uint most_keep;
    uint free_swizzles;
    uint embed_weights, hidden_weights, head_weights;  // places in the weights
};
const uint FIRST_WEIGHT_CONSTANT = 17;  // from here each is a pair of weights, for layers that a thread runs alone

// From this many render pixels for each output pixel, the stages need a larger tile of samples. It costs occupancy,
// so they have pipelines with and without it.
const float DENSE_STEP = 0.68F;

// Set 0, written once for each of the two frames that take turns. "Old" is what the previous frame wrote.
const uint BIND_WEIGHTS = 0;
const uint BIND_TOKENS = 1;
const uint BIND_RESULT = 2;  // the U-Net's skip 0, or another trunk's last tensor
const uint BIND_DECODED = 3;
const uint BIND_PROGRESS = 4;
const uint BIND_NEW_EXPOSURE = 5;
const uint BIND_EXPOSURE = 6;
const uint BIND_OLD_HISTORY = 7;
const uint BIND_OLD_GUIDE = 8;
const uint BIND_OLD_STATE = 9;
const uint BIND_OLD_ALPHA = 10;
const uint BIND_NEW_HISTORY = 11;
const uint BIND_NEW_GUIDE = 12;
const uint BIND_NEW_STATE = 13;
const uint BIND_NEW_ALPHA = 14;

// Set 1, the game's images.
const uint BIND_COLOUR = 0;
const uint BIND_DEPTH = 1;
const uint BIND_MOTION = 2;
const uint BIND_GIVEN_EXPOSURE = 3;
const uint BIND_MASK = 4;
const uint BIND_OUTPUT = 5;  // a typed output has one binding for each format, from here on

const uint FLAG_HDR = 1;
const uint FLAG_SRGB_COLOUR = 2;
const uint FLAG_DEPTH_INVERTED = 4;
const uint FLAG_OUTPUT_SIZE_MOTION = 8;
const uint FLAG_MASK = 16;
const uint FLAG_GIVEN_EXPOSURE = 32;
const uint FLAG_RESET = 64;
const uint FLAG_NO_DEPTH = 128;
const uint FLAG_RESIZED = 256;      // the old images have another size, and are read stretched
const uint FLAG_WIDE_OUTPUT = 512;  // its format holds values above 1
const uint MASK_CUT_BIT = 24;       // from here the flags hold how far the mask's limit is below 1, in 255ths

// Without the HDR flag, values up to this are clipped to 1.
const float WHITE_LIMIT = 1.02F;

// Around a picture that does not fill its images, its edge is repeated this far, as the sampler would.
const uint APRON = 32;

struct StageConstants {
    vec2 step;   // render pixels for each output pixel
    vec2 ratio;  // output pixels for each render pixel
    vec2 jitter;
    vec2 motion_scale;  // with the bias, from a motion texel to output pixels without jitter
    vec2 motion_bias;
    vec2 pixel_uv;  // the size of an output pixel in the history
    vec2 guide_uv;  // the size of an output pixel in the images that have a texel for each quad
    ivec2 render_size;
    ivec2 output_size;
    ivec2 colour_origin;
    ivec2 depth_origin;
    ivec2 motion_origin;
    ivec2 mask_origin;
    ivec2 output_origin;
    uint flags;
    uint typed_output;  // which binding after BIND_OUTPUT
    float output_limit;
    float sharpness;
};

struct ExposureConstants {
    ivec2 render_size;
    ivec2 colour_origin;
    ivec2 exposure_origin;
    uint flags;
    uint previous_frame;  // the progress word holds this unless that frame was never submitted
    float pre_exposure;
    float exposure_scale;
    float fixed_exposure;  // in place of an image; 0 if there is none
};

const uint MASK_GROUP = 8;  // texels along each side of a workgroup
const uint MASK_TONE_MAP = 1;
const uint MASK_INVERSE_TONE_MAP = 2;
const uint MASK_THRESHOLD = 4;
const uint MASK_LARGEST_CHANNEL = 8;

struct MaskConstants {
    ivec2 size;
    uint flags;
    float scale;
    float cutoff;
    float binary_value;
};

// Written by the exposure stage, for the other stages and for the next frame.
struct Exposure {
    float blend;      // multiplies this frame's colour into the space of the old history
    float to_stored;  // from that space to the new history's
    float stored;     // the new history's exposure, for colour without pre-exposure
    uint reset;
    uint curved;       // the working space is x / (1 + x), and not the value itself
    uint over_white;   // set by the input stage if it had to clip a sample
    float correction;  // by which `stored` is not the exposure that the game gave
    uint spoilt;       // the frame has no valid colour, so the next one drops its history
    float per_blend;   // 1 / blend
};
