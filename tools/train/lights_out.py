"""The last step of lite's training: teaches it that lights change, and holds the rest of what it has learned.

A strip that has gone dark looks like one that this frame's samples missed, and a change in a very dark room hardly
counts in the loss. Both are too rare in the scenes for so small a network, which would keep the old light.
This runs on the CPU.
"""

from __future__ import annotations

import argparse
import math
import random
from pathlib import Path

import model_file
import torch
import torch.nn.functional as F
from clips import random_clip, render_batch
from evaluate import fresh_memory, scores
from scenes import Renderer
from torch import Tensor, nn
from upscaler import PADDING, Inputs, Memory, upscale

CELL = 32  # output pixels along a side of one set of strips
CELLS = PADDING // CELL
REFERENCE_SAMPLES = 4  # along each axis of a pixel
PHASES = 32
DARK_FRAMES, REACTION_FRAMES = 8, 2  # the first frames in the dark are not judged
BARE_SHARE, STAYS_LIT_SHARE = 0.25, 0.25
ERROR_FLOOR = 1e-3  # of the squared error in square roots, over the wall's level
MARGIN = 4  # pixels at the edge of a cell, which are not judged
RATE = 2e-3
HOLD = 60  # the weight of any change to its controls on the usual scenes
HELD_RATIOS, HELD_CLIPS, HELD_FRAMES = (1.5, 2, 2, 3), 4, 24


def halton(index: int, base: int) -> float:
    return (index % base + halton(index // base, base)) / base if index else 0.0


class Strips:
    """A still picture of cells, each with strips of its own slant, spacing, width and brightness."""

    def __init__(self) -> None:
        def drawn(low: float, high: float) -> Tensor:
            return torch.empty(CELLS, CELLS).uniform_(low, high)

        # Some cells have only a wall, of any darkness, which changes when the others' strips go out.
        bare, wall = drawn(0, 1) < BARE_SHARE, drawn(-4.6, -2.3).exp()
        self.wall = torch.where(bare, drawn(-8, -3).exp(), wall)
        self.earlier_wall = torch.where(bare, self.wall * drawn(-3.5, 3.5).exp(), wall)
        self.light = drawn(-0.7, 2.5).exp()
        self.later_light = torch.where(drawn(0, 1) < STAYS_LIT_SHARE, self.light, 1.5 * wall)
        self.shapes = drawn(0, math.pi), drawn(8, 20), ~bare * drawn(0.5, 1.5)

    def picture(self, x: Tensor, y: Tensor, is_on: bool) -> Tensor:
        """Linear grey, at these evenly spaced columns and rows."""
        levels = (self.light, self.earlier_wall) if is_on else (self.later_light, self.wall)
        cells = torch.stack([*self.shapes, *levels])[None]
        slant, spacing, width, light, wall = F.interpolate(cells, (len(y), len(x)))[0]
        return torch.where((slant.cos() * x + slant.sin() * y[:, None]) % spacing < width, light, wall)

    def inputs(self, phase: int, is_on: bool, reset: bool) -> Inputs:
        jitter = [halton(phase % PHASES + 1, base) - 0.5 for base in (2, 3)]
        x, y = (2 * (torch.arange(PADDING // 2) + 0.5 - shift) for shift in jitter)
        colour = F.pad(self.picture(x, y, is_on)[None, ..., None].expand(-1, -1, -1, 3), (0, 1)).half()
        constants = [PADDING / 2, PADDING / 2, PADDING, PADDING, *jitter, reset, 1, 1, 0, 0, 0]
        return Inputs(torch.tensor(constants).view(1, 1, 1, -1), colour, torch.zeros_like(colour))

    def dark_reference(self) -> Tensor:
        """In working space."""
        places = (torch.arange(REFERENCE_SAMPLES * PADDING) + 0.5) / REFERENCE_SAMPLES
        linear = self.picture(places, places, is_on=False)[None]
        return F.avg_pool2d(linear / (1 + linear), REFERENCE_SAMPLES)


def afterglow(network: nn.Module, draw: random.Random) -> Tensor:
    """The loss over the frames after a new set of strips has gone out."""
    strips, first, lit_frames = Strips(), draw.randrange(PHASES), draw.randrange(14, 30)
    memory, errors = Memory.empty(1, (PADDING, PADDING), torch.device("cpu")), []
    reference = (strips.dark_reference() + 1e-5).sqrt()
    for frame in range(lit_frames + DARK_FRAMES):
        is_on = frame < lit_frames
        with torch.set_grad_enabled(not is_on and torch.is_grad_enabled()):
            output, memory = upscale(network, strips.inputs(first + frame, is_on, reset=frame == 0), memory)
        if frame >= lit_frames + REACTION_FRAMES:
            squares = ((output[..., 1] + 1e-5).sqrt() - reference).square()
            errors.append(F.avg_pool2d(squares[:, MARGIN:, MARGIN:], CELL - 2 * MARGIN, CELL) / strips.wall)
    return (torch.stack(errors) + ERROR_FLOOR).log().mean()


@torch.no_grad()
def usual_features(network: nn.Module, draw: random.Random) -> Tensor:
    """What the network reads while it upscales some training clips, of which one in each batch creeps."""
    renderer, found = Renderer(torch.device("cpu"), variants=3, photos=False), []
    with network.register_forward_pre_hook(lambda _, inputs: found.append(inputs[0])):
        for ratio in HELD_RATIOS:
            clips = [random_clip(draw, ratio, creeping=i == 0) for i in range(HELD_CLIPS)]
            batch = render_batch(renderer, clips, 0, HELD_FRAMES, (PADDING, PADDING), samples=1)
            scores(network, batch, fresh_memory(batch))
    return torch.cat(found)


def teach(network: nn.Module, features: Tensor, steps: int, draw: random.Random) -> None:
    with torch.no_grad():
        controls = network(features)
    optimiser = torch.optim.Adam(network.parameters())
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = RATE * min(1, (step + 1) / 10, 2 * (1 - step / steps))
        some = torch.randint(len(features), (10,))
        change = (network(features[some]) - controls[some]).square().mean()
        optimiser.zero_grad()
        torch.autograd.backward(afterglow(network, draw) + HOLD * change)
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="a .d4rm file")
    parser.add_argument("result", type=Path, help="the .d4rm file to write")
    parser.add_argument("--steps", type=int, default=220)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    network, draw = model_file.load(arguments.model), random.Random(arguments.seed)
    teach(network, usual_features(network, draw), arguments.steps, draw)
    arguments.result.write_bytes(model_file.encode(network))


if __name__ == "__main__":
    main()
