"""Feeds training from a pool of rendered clips that is renewed as it goes.

Rendering a clip costs more than training on it once, so each is played several times: mirrored, transposed, with its
colour channels permuted, with a wrong exposure, without depth, and with wrong vectors.
"""

from __future__ import annotations

import itertools
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from native import Program
from scenes import FIRST_TRAINING_SEED, MODERN, Clip, Effect, Renderer
from torch import Tensor
from upscaler import CONSTANTS, Inputs

SIZE = 256
WINDOW = 12  # frames that one step backpropagates through
LENGTH = 48  # frames in a clip
ROUNDS = (4, 10, 22)
# A creeping camera cannot loop: on its way back it would undo the errors that it made.
CREEPING_LENGTH = 10 * LENGTH
CREEPING_EVERY = 40  # renders; the pool keeps one such clip for as many others
RENDERED_TOGETHER = 4
ORDERS = tuple(itertools.permutations(range(3)))

# A row of `table`: the addresses of a clip's colour, geometry, reference and info, then the numbers read below.
GATHER = Program(r"""
struct alignas(8) Texel { Half part[4]; };
DEVICE Texel turned(const Texel* clip, int side, int t, int x, int y, int turn) {
    const int u = turn & 4 ? y : x, v = turn & 4 ? x : y;
    return clip[(t * side + (turn & 2 ? side - 1 - v : v)) * side + (turn & 1 ? side - 1 - u : u)];
}
DEVICE void turn_vector(float& x, float& y, int turn) {
    const float u = turn & 1 ? -x : x, v = turn & 2 ? -y : y;
    x = turn & 4 ? v : u;
    y = turn & 4 ? u : v;
}
DEVICE Texel permuted(Texel in, int order) {
    Texel out = in;
    for (int c = 0; c < 3; ++c) {
        const int from = order >> 2 * c & 3;
        out.part[c] = from == 0 ? in.part[0] : from == 1 ? in.part[1] : in.part[2];
    }
    return out;
}
KERNEL(gather, const long long* table, int clips, int size, float* constants,
       Texel* colour, Texel* geometry, Texel* reference) {
    const int x = thread % size, y = thread / size % size, image = thread / (size * size);
    const long long* row = table + image % clips * 14;
    const int side = row[4], t = row[5] + image / clips, turn = row[6], order = row[7], repeat = row[8];
    reference[thread] = permuted(turned((const Texel*)row[2], size, t, x, y, turn), order);
    if (x >= side || y >= side) return;
    colour[thread] = permuted(turned((const Texel*)row[0], side, t, x, y, turn), order);
    Texel g = turned((const Texel*)row[1], side, t, x, y, turn);
    if (row[12]) {  // A game that gives no depth dilates its vectors.
        for (int n = 0; n < 9; ++n) {
            const int i = min(max(x + n % 3 - 1, 0), side - 1), j = min(max(y + n / 3 - 1, 0), side - 1);
            const Texel other = turned((const Texel*)row[1], side, t, i, j, turn);
            if (to_float(other.part[2]) > to_float(g.part[2])) g = other;
        }
        g.part[2] = to_half(0.f);
    }
    float mx = to_float(g.part[0]) * row[13], my = to_float(g.part[1]) * row[13];
    turn_vector(mx, my, turn);
    g.part[0] = to_half(mx);
    g.part[1] = to_half(my);
    geometry[thread] = g;
    if (x > 0 || y > 0) return;
    const float* info = (const float*)row[3] + 5 * t;
    float* out = constants + 12 * image;
    out[0] = out[1] = side;
    out[2] = out[3] = size;
    out[4] = info[2];
    out[5] = info[3];
    turn_vector(out[4], out[5], turn);
    out[6] = repeat ? 0.f : info[4];
    out[7] = row[9] / 1024.f;
    out[8] = row[10];
    out[9] = repeat;
    out[10] = repeat && row[11];
    out[11] = row[12];
}
""")


class Batch(NamedTuple):
    """Tensors of [frames, clips, ...]."""

    constants: Tensor
    colour: Tensor
    geometry: Tensor
    reference: Tensor

    def inputs(self, frame: int) -> Inputs:
        return Inputs(self.constants[frame], self.colour[frame], self.geometry[frame])


def render_batch(
    renderer: Renderer, clips: Sequence[Clip], first: int, frames: int, size: tuple[int, int], samples: int = 32
) -> Batch:
    """Clips just as they are rendered, for validation."""
    rendered = renderer.render(clips, first, frames, size, size, samples)
    constants = rendered.info.new_zeros(len(clips), frames, 1, 1, CONSTANTS)
    values = constants[:, :, 0, 0]
    values[..., 0:2], values[..., 4:7] = rendered.info[..., 0:2], rendered.info[..., 2:5]
    values[..., 2], values[..., 3], values[..., 7] = size[0], size[1], 1
    values[..., 8] = values.new_tensor([[clip.hdr] for clip in clips])
    tensors = constants, rendered.colour, rendered.geometry, rendered.reference
    return Batch(*(tensor.transpose(0, 1).contiguous() for tensor in tensors))


@dataclass
class Stored:
    clip: Clip
    tensors: tuple[Tensor, Tensor, Tensor, Tensor]  # colour, geometry, reference, info


def random_clip(draw: random.Random, ratio: float, creeping: bool) -> Clip:
    kind, share = 1 if creeping else draw.random(), draw.choice((0, 0, 0.2, 0.3, 0.45))
    effects = Effect.CREEPING if creeping else Effect.NONE
    for effect, chance in (
        *((effect, share) for effect in MODERN),
        (Effect.UNJITTERED, 0.15 if kind < 0.05 else 0.025),
    ):
        if draw.random() < chance:
            effects |= effect
    seed, hdr = draw.randrange(FIRST_TRAINING_SEED, 1 << 24), draw.random() < 0.85
    return Clip(seed, ratio, hdr, still=kind < 0.05, loop=LENGTH if 0.05 <= kind < 0.07 else 0, effects=effects)


class Pool:
    def __init__(
        self, device: torch.device, ratios: Sequence[float], capacity: int, seed: int, size: int = SIZE
    ) -> None:
        self.device, self.ratios, self.size = device, ratios, size
        self.renderer, self.random = Renderer(device), random.Random(seed)
        self.clips: deque[Stored] = deque(maxlen=capacity)
        self.creeping: deque[Stored] = deque(maxlen=capacity // CREEPING_EVERY)
        self.rendered = 0

    def renew(self) -> None:
        """Renders a few clips, which replace the oldest."""
        if self.creeping.maxlen and self.rendered % (CREEPING_EVERY * RENDERED_TOGETHER) == 0:
            for _ in range(RENDERED_TOGETHER):
                self.creeping.extend(self._render(1, creeping=True))
        self.clips.extend(self._render(RENDERED_TOGETHER, creeping=False))
        self.rendered += RENDERED_TOGETHER

    def _render(self, count: int, creeping: bool) -> list[Stored]:
        draw = self.random
        ratio = draw.choice(self.ratios) or draw.uniform(1, 3)
        side = round(self.size / ratio)
        clips = [random_clip(draw, self.size / side, creeping) for _ in range(count)]
        frames = self.renderer.render(
            clips, 0, CREEPING_LENGTH if creeping else LENGTH, (self.size, self.size), (side, side)
        )
        return [
            Stored(clip, (frames.colour[i], frames.geometry[i], frames.reference[i], frames.info[i]))
            for i, clip in enumerate(clips)
        ]


class Playback:
    """One clip being played under one augmentation."""

    def __init__(self, stored: Stored, rounds: int, draw: random.Random) -> None:
        self.stored, self.frame = stored, 0
        self.length = LENGTH * rounds if rounds > 1 or draw.random() < 0.65 else WINDOW * draw.randint(1, 2)
        self.turn = draw.randrange(draw.choice((2, 8)))  # upright more often than not
        order = draw.choice(ORDERS) if draw.random() < 0.3 else ORDERS[0]
        self.order = sum(channel << 2 * i for i, channel in enumerate(order))
        wrong = stored.clip.hdr and draw.random() < 0.3
        self.exposure = 2 ** draw.triangular(-3, 3) if wrong else 1.0
        self.lacks_depth = draw.random() < 0.1
        self.motion_scale = draw.choice((0, 0, -1)) if rounds == 1 and draw.random() < 0.02 else 1

    def advance(self) -> list[int]:
        """The row of the gather kernel's table for the next window."""
        tensors = self.stored.tensors
        row = [tensor.data_ptr() for tensor in tensors] + [
            tensors[0].shape[1],
            self.frame % len(tensors[0]),
            self.turn,
            self.order,
        ]
        clip = self.stored.clip
        row += [
            self.frame >= LENGTH,
            round(1024 * self.exposure),
            clip.hdr,
            clip.still or Effect.CREEPING in clip.effects,
        ]
        row += [self.lacks_depth, self.motion_scale]
        self.frame += WINDOW
        return row


class Feeder:
    """Fills one batch in place. Groups of clips take turns, so that consecutive steps see different pictures."""

    def __init__(self, pool: Pool, clips: int, groups: int, seed: int) -> None:
        self.pool, self.random = pool, random.Random(seed)
        self.groups: list[list[Playback | None]] = [[None] * clips for _ in range(groups)]
        shape = WINDOW, clips, pool.size, pool.size, 4
        images = (torch.zeros(shape, dtype=torch.float16, device=pool.device) for _ in range(3))
        self.batch = Batch(torch.zeros(WINDOW, clips, 1, 1, CONSTANTS, device=pool.device), *images)

    def restart(self) -> None:
        """Makes every slot begin a new clip."""
        self.groups = [[None] * len(group) for group in self.groups]

    def _begin(self, slot: int) -> Playback:
        """Every sixth slot plays a creeping, still or looping clip on and on, to train on old histories."""
        if slot % 6 == 0 and self.pool.creeping and self.random.random() < 0.5:
            return Playback(self.random.choice(self.pool.creeping), CREEPING_LENGTH // LENGTH, self.random)
        endless = [s for s in self.pool.clips if s.clip.still or s.clip.loop] if slot % 6 == 0 else []
        rounds = self.random.choice(ROUNDS) if endless else 1
        return Playback(self.random.choice(endless or self.pool.clips), rounds, self.random)

    def fill(self, group: int) -> None:
        playing, rows = self.groups[group], []
        for i, current in enumerate(playing):
            playback = current
            if playback is None or playback.frame >= playback.length:
                playback = playing[i] = self._begin(slot=i)
            rows.append(playback.advance())
        table = torch.tensor(rows, pin_memory=self.pool.device.type == "cuda").to(self.pool.device, non_blocking=True)
        size = self.pool.size
        GATHER.launch("gather", WINDOW * len(rows) * size * size, table, len(rows), size, *self.batch)
