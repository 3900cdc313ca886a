// What the host and the overlay's shaders agree on. This file is both GLSL and C++. Set 1 is the stages' set of the
// game's images.

const uint OVERLAY_GROUP = 8;  // pixels along each side of a workgroup

// Set 0. Each pass has the first few of these.
const uint OVERLAY_BIND_EXPOSURE = 0;
const uint OVERLAY_BIND_FONT = 1;  // the indicator's
const uint OVERLAY_BIND_PICTURE = 1;
const uint OVERLAY_BIND_OLD_HISTORY = 2;
const uint OVERLAY_BIND_NEW_HISTORY = 3;

const uint VIEW_MOTION = 1;
const uint VIEW_DEPTH = 2;
const uint VIEW_REJECTION = 3;
const uint VIEW_SPLIT = 4;

struct PictureConstants {
    ivec2 output_size;
    ivec2 output_origin;
    uint flags;  // the stages'
    uint typed_output;
    float output_limit;
    uint view;
    ivec2 render_size;
    ivec2 colour_origin;
    ivec2 depth_origin;
    ivec2 motion_origin;
    vec2 jitter;
    vec2 motion_scale;
    vec2 motion_bias;
    vec2 pixel_uv;
};

const uint GLYPH_WIDTH = 5;
const uint GLYPH_HEIGHT = 7;
const uint CELL_WIDTH = GLYPH_WIDTH + 1;
const uint CELL_HEIGHT = GLYPH_HEIGHT + 2;
const uint TEXT_BORDER = 2;
const uint TEXT_ROWS = 3;
const uint TEXT_COLUMNS = 20;

// The text follows this in the push constants, a byte for each cell.
struct IndicatorConstants {
    ivec2 size;       // of the box, as far as it lies in the picture
    ivec2 corner;     // the output texel at which the box starts
    ivec2 direction;  // -1 along a mirrored axis
    uint flags;
    uint typed_output;
    float output_limit;
    uint dot_size;  // in pixels
};
