"""Drives the kernels that render clips."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from native import Program
from torch import Tensor

from . import bank
from .clips import FIRST_TRAINING_SEED, Clip, Effect, Frames

SOURCES = (
    *("maths", "texture", "camera", "shot", "part", "plants", "structures", "actors", "world"),
    *("visibility", "trace", "shade", "effects", "passes"),
)
TILE = 8
CANDIDATES = 32768  # Parts near the camera that are considered for a frame.
SLOTS = 4096  # The nearest visible ones are kept.
# Room in 32-bit words for the kernels' structures, which they check as they compile.
SHOT_WORDS, PLACED_WORDS, TILE_WORDS = 216, 84, 192
# Frames are rendered in batches of about this many output pixels, which bounds the scratch tables.
BATCH_PIXELS = 1 << 24
BATCH_FRAMES = 256


def kernel_source(variants: int) -> str:
    constants = {
        "TILE": TILE,
        "CANDIDATES": CANDIDATES,
        "SLOTS": SLOTS,
        "SHOT_WORDS": SHOT_WORDS,
        "PLACED_WORDS": PLACED_WORDS,
        "TILE_WORDS": TILE_WORDS,
        "FIRST_TRAINING_SEED": FIRST_TRAINING_SEED,
        **bank.constants(variants),
        **{f"EFFECT_{effect.name}": effect.value for effect in Effect},
    }
    folder = Path(__file__).parent / "kernels"
    defines = [f"#define {name} {value}" for name, value in constants.items()]
    return "\n".join(defines + [(folder / f"{name}.cuh").read_text() for name in SOURCES])


def lattice_stride(samples: int) -> int:
    """The generator whose lattice keeps its points farthest apart, with one in each row and column."""

    def closest(stride: int) -> float:
        rises = ((i, i * stride % samples) for i in range(1, samples))
        return min((math.hypot(i, min(rise, samples - rise)) for i, rise in rises), default=0.0)

    return max((stride for stride in range(1, samples + 1) if math.gcd(stride, samples) == 1), key=closest)


def tile_count(size: tuple[int, int]) -> int:
    return math.ceil(size[0] / TILE) * math.ceil(size[1] / TILE)


class Renderer:
    """Renders clips on one device. A frame depends only on its clip, its number, the size and the texture bank."""

    def __init__(self, device: torch.device | str, variants: int = 10, photos: bool = True) -> None:
        """The bank has `variants` textures of each family; `photos` lets it use those that scikit-image ships."""
        self.device = torch.device(device)
        self.bank = bank.generate(variants, photos).to(self.device)
        self.program = Program(kernel_source(variants))

    def render(
        self,
        clips: Sequence[Clip],
        first: int,
        frames: int,
        size: tuple[int, int],
        render_capacity: tuple[int, int],
        samples: int = 16,
    ) -> Frames:
        """Renders `frames` frames of each clip from number `first`. Sizes are (width, height)."""
        if not clips or first < 0 or frames < 1 or samples < 1:
            raise ValueError("need at least one clip, frame and sample, and a first frame of 0 or more")
        requests = self._requests(clips, first, frames, size, render_capacity)

        def blank(*shape: int, dtype: torch.dtype = torch.float16) -> Tensor:
            return torch.zeros(len(clips), frames, *shape, dtype=dtype, device=self.device)

        outputs = (
            blank(*render_capacity[::-1], 4),
            blank(*render_capacity[::-1], 4),
            blank(*size[::-1], 4),
            blank(5, dtype=torch.float32),
        )
        batch = min(max(BATCH_PIXELS // (size[0] * size[1]), 1), BATCH_FRAMES)
        for start in range(0, len(requests), batch):
            rows = slice(start, start + batch)
            self._draw(requests[rows], Frames(*(output.flatten(0, 1)[rows] for output in outputs)), samples)
        return Frames(*outputs)

    def _requests(
        self, clips: Sequence[Clip], first: int, frames: int, size: tuple[int, int], capacity: tuple[int, int]
    ) -> Tensor:
        """One `Request` of shot.cuh for each frame."""
        rows = []
        for clip in clips:
            width, height = clip.render_size(size)
            if not (0 < width <= capacity[0] and 0 < height <= capacity[1]):
                raise ValueError(f"{clip} renders at {width}x{height}, outside {capacity[0]}x{capacity[1]}")
            timing = clip.still, max(clip.loop, 0)
            rows.append([clip.seed & 0xFFFFFFFF, first, clip.hdr, *timing, width, height, clip.effects.value])
        requests = torch.tensor(rows).to(torch.int32)[:, None].repeat(1, frames, 1)
        requests[:, :, 1] += torch.arange(frames, dtype=torch.int32)
        return requests.flatten(0, 1).to(self.device, non_blocking=True)

    def _draw(self, requests: Tensor, target: Frames, samples: int) -> None:
        """Fills `target`, whose tensors have one leading axis of frames."""
        count, launch = len(requests), self.program.launch
        size = target.reference.shape[2], target.reference.shape[1]
        capacity = target.colour.shape[2], target.colour.shape[1]

        def scratch(words: int, dtype: torch.dtype = torch.int32) -> Tensor:
            return torch.empty(count, words, dtype=dtype, device=self.device)

        shots, depths = scratch(SHOT_WORDS), scratch(CANDIDATES, torch.float32)
        table, tiles = scratch(SLOTS * PLACED_WORDS), scratch(tile_count(size) * TILE_WORDS)
        launch("direct", count, requests, *size, shots, target.info)
        launch("cull", count * CANDIDATES, shots, depths)
        launch("build", count * SLOTS, shots, *depths.sort(dim=1, stable=True), table)
        launch("bin", count * tile_count(size), shots, table, *size, tiles)
        stage = (shots, table, tiles, self.bank, *size)
        tile_threads = count * TILE * TILE
        launch("draw_inputs", tile_threads * tile_count(capacity), *stage, *capacity, target.colour, target.geometry)
        stride = lattice_stride(samples)
        launch("draw_reference", tile_threads * tile_count(size), *stage, samples, stride, target.reference)
