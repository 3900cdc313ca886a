"""A layer table's stages: those of stages.py, less what costs most for the least picture.

The input stage follows no missed surface, and looks at the quad's history as a whole. The filter of the samples has no
slant, which makes it separable, and leaves out the history's detail, which saves nine reads.
"""

from __future__ import annotations

from kernel import Buffer
from stages import (
    Blender,
    Blending,
    Comparison,
    Frame,
    Surface,
    Window,
    choose_motion,
    lightness,
    narrowness,
    quad_in_picture,
    squash,
    warp,
)
from tracing import Value, exp2, quantise, total

FEATURES = 16
CONTROLS = 16
OFFSETS = (-1, 0, 1)


def input_stage(
    x: Value,
    y: Value,
    constants: Buffer,
    colour: Buffer,
    geometry: Buffer,
    history: Buffer,
    state: Buffer,
    old_guide: Buffer,
    features: Buffer,
    guide: Buffer,
) -> None:
    frame = Frame(constants)
    window = Window(frame, quad_in_picture(frame, x, y), colour)
    past = Comparison(window, Surface(*choose_motion(window, geometry)), history, state, old_guide)
    guide.put(x, y, past.guide)
    mean = history.sample(*past.was)
    features.put_row(
        [
            2 * past.valid * squash(past.gain * (lightness(mean) - past.middle)),
            past.gain * (lightness(window.samples[0, 0]) - past.middle),
            4 * (window.offset[0] ** 2 + window.offset[1] ** 2) * frame.ratio[0] - 1,
            3 * past.surprise,
            3 * squash(4 * past.valid * mean[3]) - 1,
            2 - 0.08 * past.gain,
            4 * abs(past.surprise) - 1,
            3 - 3 * past.trust,
            *past.doubts(mean),
            *past.uncovered,
            *past.state[:2],
        ]
    )


def gaussian(offset: Value, control: Value) -> dict[int, Value]:
    """Three weights that add up to 1, for a pixel that has the middle sample at `offset`."""
    square = narrowness(control) ** 2
    weights = {i: exp2(-square * (offset + i) ** 2) for i in OFFSETS}
    scale = 1 / total(list(weights.values()))
    return {i: scale * weight for i, weight in weights.items()}


def reconstruct(
    x: Value,
    y: Value,
    constants: Buffer,
    colour: Buffer,
    history: Buffer,
    guide: Buffer,
    head: Buffer,
    new_history: Buffer,
    new_state: Buffer,
) -> None:
    window = Window(Frame(constants), (x, y), colour)
    *motion, _, trust = guide.fetch(x, y)
    row = head.row()
    narrow, keep, (decay, gain, outlier, restrain) = row[0:2], row[2:6], row[6:10]
    sharpen, (doubt, prior), state = row[10:12], row[12:14], row[14:16]
    new_state.put(x, y, [*(quantise(squash(s), 127) for s in state), 0, 0])

    warped = warp(window, history, motion, sharpen)
    blender = Blender(window, warped, trust, Blending(decay, gain, outlier, restrain, doubt, prior))
    weights = [[gaussian(offset, narrow[axis]) for offset in window.offsets[axis]] for axis in (0, 1)]
    for n, fresh in enumerate(window.filtered(weights)):
        new_history.put(*window.place(n), blender.texel(*blender.blend(n, fresh, keep[n])[:2]))
