"""Preset lite: a network that sees one quad alone, so that a single dispatch runs the whole frame.

It has few weights, and would spend most of them on telling where the new sample lies. So each quad is mirrored until
that is right of and below its centre. It learns of its surroundings from eight channels that neighbours average.
"""

from __future__ import annotations

import torch
import torch.nn.functional as F
from kernel import Buffer
from networks import Conv
from stages import (
    PIXELS,
    RGB,
    Blender,
    Blending,
    Comparison,
    Frame,
    Surface,
    Window,
    choose_motion,
    luma,
    quad_in_picture,
    squash,
    warp,
)
from torch import Tensor, nn
from tracing import Value, clamp, maximum, mix, quantise, sqrt, total

FEATURES, FIRST, SECOND, CONTROLS = 28, 24, 20, 18
SHARED = 4  # channels, of each of two kinds
MOST_KEEP = 5  # it drifts less than the larger networks, and flickers more
SEEN_TAPS = (-1, -1), (0, -1), (-1, 0), (0, 0), (1, 0), (0, 1)


class Direct(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = Conv(FEATURES, FIRST, gain=1.3), Conv(FIRST, SECOND, gain=1.3)
        self.head = Conv(SECOND, CONTROLS, relu=False, gain=0.1)

    def forward(self, features: Tensor) -> Tensor:
        x = self.first(features.unflatten(3, (4, -1)))
        near, far, own = x.split([SHARED, SHARED, FIRST - 2 * SHARED], 4)
        near = near.mean(3, keepdim=True).expand_as(near)  # over the token
        blocks = far.unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
        far = blocks.mean((2, 4), keepdim=True).expand_as(blocks).reshape_as(far)  # over the same quad of 2x2 tokens
        controls: Tensor = self.head(self.second(torch.cat([near, far, own], 4)))
        return F.pad(controls, (0, -CONTROLS % 4)).flatten(3)  # kernels read four at a time


def describe(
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
    """Of the past it takes the history and two channels of state. The engine keeps no guide."""
    frame = Frame(constants)
    window = Window(frame, quad_in_picture(frame, x, y), colour, mirrored=True)
    past = Comparison(window, Surface(*choose_motion(window, geometry)), history, state, old_guide)
    guide.put(x, y, past.guide)

    darkest, brightest = luma(window.low), luma(window.high)
    middle = 0.5 * (darkest + brightest)
    noise = 0.08 * sqrt(middle + 1e-3)  # a contrast that hardly shows
    gain = 2 / (brightest - darkest + noise)
    old_gain = past.valid * gain
    olds = [history.sample(*window.moved(past.was, (i - 0.5, j - 0.5))) for i, j in PIXELS]
    mean = [0.25 * total([old[c] for old in olds]) for c in RGB]
    surprise = squash(old_gain * luma(past.error))
    tint, outside, blur, split = past.doubts(mean, old_gain)
    features.put_row(
        [
            *(clamp(old_gain * (luma(old) - middle), -3, 3) for old in olds),
            *(1.5 - 2.5 * ((1 - past.valid * old[3]) ** 2) ** 2 for old in olds),
            *(gain * (luma(window.samples[tap]) - middle) for tap in SEEN_TAPS),
            *(8 * offset - 2 for offset in window.offset),
            3 * surprise,
            tint,
            outside,
            split,
            4 * abs(surprise) - 1,
            2 - 2 * gain * noise,
            blur,
            3 - 3 * past.trust,
            *past.state[:2],
            4 * frame.step[0] - 2,
            50 * noise - 2,
        ]
    )


def tent(offset: Value) -> dict[int, Value]:
    """A bilinear filter's weights along one axis, for a pixel that has the middle sample at `offset`."""
    return {-1: maximum(offset, 0), 0: 1 - abs(offset), 1: maximum(-offset, 0)}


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
    output: Buffer,
) -> None:
    window = Window(Frame(constants), (x, y), colour, mirrored=True)
    *motion, _, trust = guide.fetch(x, y)
    row = head.row()
    keep, correction = row[0:4], row[4:8]
    decay, gain, spread, restrain, prior, sharpen, detail, crispness, *state = row[8:CONTROLS]
    new_state.put(x, y, [*(quantise(squash(s), 127) for s in state), 0, 0])

    warped = warp(window, history, motion, (sharpen, sharpen))
    blender = Blender(window, warped, trust, Blending(decay, gain, 1, restrain, 0, prior, MOST_KEEP, spread))
    # The history keeps its fine detail as far as it is moved by the middle sample's difference from it.
    detail, expected = blender.detail(detail), history.sample(*window.in_history((0, 0), motion))
    for n, filtered in enumerate(window.filtered([[tent(offset) for offset in offsets] for offsets in window.offsets])):
        moved = [warped[n].colour[c] + window.samples[0, 0][c] - expected[c] for c in RGB]
        blended = blender.blend(n, [mix(filtered[c], moved[c], detail) for c in RGB], keep[n])
        new_history.put(*window.place(n), blender.texel(blended.colour, blended.weight))
        output.put(*window.place(n), blender.shown(n, blended, correction[n], crispness))
