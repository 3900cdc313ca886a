"""One frame of the upscaler, as the engine runs it, and its error against a reference."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import direct
import stages
import table_stages
import torch
from kernel import Buffer, Kernel, Output
from layers import LayerNetwork
from networks import UNet
from stages import CONTROLS, RGB, Frame, luma
from torch import Tensor
from torch.func import functional_call
from tracing import Value, maximum, select, total
from transformer import Transformer

PADDING = 128  # output pixels; the trunk halves the token grid five times
CONSTANTS = 12
BLOCK = 4  # pixels along a side of what `compare` judges together
STRUCTURE_FLOOR = 0.03**2  # as in SSIM

Network = Callable[..., Tensor]


class Inputs(NamedTuple):
    """One frame of each clip in a batch."""

    # [clips, 1, 1, CONSTANTS]: render size, output size, jitter, reset, exposure, hdr, aged, still, no depth
    constants: Tensor
    colour: Tensor  # rgb and the bias mask; the render size says how much of it is in use
    geometry: Tensor  # motion in render pixels, log2 of inverted depth


class Memory(NamedTuple):
    """What a frame leaves for the next."""

    history: Tensor
    state: Tensor
    guide: Tensor

    @staticmethod
    def empty(clips: int, size: tuple[int, int], device: torch.device) -> Memory:
        width, height = size
        quads = (clips, -(-height // 2), -(-width // 2), 4)
        return Memory(*(torch.zeros(shape, device=device) for shape in ((clips, height, width, 4), quads, quads)))


def token_grid(image: Tensor) -> tuple[int, int]:
    rows, columns = (-(-side // PADDING) * PADDING // 4 for side in image.shape[1:3])
    return rows, columns


def like(tensor: Tensor) -> Output:
    clips, height, width, channels = tensor.shape
    return Output((clips, height, width, channels))


class Stages(NamedTuple):
    features: int
    describe: Kernel
    reconstruct: Kernel

    @staticmethod
    def of(features: int, describe: Callable[..., None], reconstruct: Callable[..., None]) -> Stages:
        return Stages(features, Kernel(describe, learning=(3, 4)), Kernel(reconstruct, learning=(2, 4)))


FULL = Stages.of(stages.FEATURES, stages.input_stage, stages.reconstruct)
_forgetting = partial(stages.reconstruct, most_keep=stages.MOST_KEEP)
FORGETTING = FULL._replace(reconstruct=Kernel(_forgetting, learning=(2, 4)))
COMPACT = FULL._replace(reconstruct=Kernel(partial(_forgetting, compact=True), learning=(2, 4)))
DIRECT = Stages.of(direct.FEATURES, direct.describe, direct.reconstruct)
TABLE = Stages.of(table_stages.FEATURES, table_stages.input_stage, table_stages.reconstruct)


def stages_for(network: Network) -> Stages:
    if isinstance(network, UNet) and network.compact:
        return COMPACT
    if isinstance(network, Transformer) and network.forgets:
        return FORGETTING
    return DIRECT if isinstance(network, direct.Direct) else TABLE if isinstance(network, LayerNetwork) else FULL


def conditions(constants: Tensor) -> Tensor:
    """What a layer table's matrix-vector layers read: the jitter, and render pixels for each output pixel."""
    values = constants.flatten(1)
    return torch.cat([values[:, 4:6], values[:, 0:2] / values[:, 2:4]], 1)


def upscale(
    network: Network, inputs: Inputs, memory: Memory, weights: dict[str, Tensor] | None = None
) -> tuple[Tensor, Memory]:
    """The output in working space, and the next memory. `weights` stand in for the network's own.

    Only training on a GPU runs the network in bf16.
    """
    around = stages_for(network)
    grid = token_grid(memory.history)
    precision = torch.bfloat16 if memory.history.is_cuda and torch.is_grad_enabled() else torch.float32
    rows = Output((len(memory.history), *grid, 4 * around.features), precision)
    features, guide = around.describe(grid, [*inputs, *memory], [rows, like(memory.guide)])
    features = features if precision == torch.bfloat16 else features + (features.half() - features).detach()
    arguments = (features, conditions(inputs.constants)) if isinstance(network, LayerNetwork) else (features,)
    controls = functional_call(network, weights, arguments) if weights else network(*arguments)  # type: ignore[arg-type]
    separate = [like(memory.history)] if controls.shape[3] > 4 * CONTROLS else []
    history, state, *output = around.reconstruct(
        grid,
        [inputs.constants, inputs.colour, memory.history, guide, controls],
        [like(memory.history), like(memory.state), *separate],
    )
    return output[0] if output else history, Memory(history, state, guide)


def displayed(frame: Frame, value: Value) -> Value:
    """As pictures are scored: sRGB for HDR, unchanged for LDR."""
    curve = select(value < 0.0031308, 12.92 * value, 1.055 * maximum(value, 0.003) ** (1 / 2.4) - 0.055)
    return select(frame.hdr, curve, value)


def mean(values: Sequence[Value]) -> Value:
    return total(values) / len(values)


def variance(values: Sequence[Value]) -> Value:
    return mean([v**2 for v in values]) - mean(values) ** 2


def compare(
    x: Value,
    y: Value,
    constants: Buffer,
    output: Buffer,
    reference: Buffer,
    before: Buffer,
    error: Buffer,
    sums: Buffer,
) -> None:
    """For one block: writes each pixel's error, and the mean squared and absolute error and change of error.

    Two more terms follow what an eye sees. One is the error of the block's colour, under FLIP's power of 0.7, in which
    a faint trail or a lost hue counts for much. The other is SSIM's of structure and contrast, which a smear does not
    lower.
    """
    frame = Frame(constants)
    errors, changes, lumas = [], [], []
    for n in range(BLOCK**2):
        at = BLOCK * x + n % BLOCK, BLOCK * y + n // BLOCK
        got, wanted, last = output.fetch(*at), reference.fetch(*at), before.fetch(*at)
        unexposed = [select(frame.hdr, t / (t + frame.exposure * (1 - t)), t) for t in got[:3]]
        shown, right = ([displayed(frame, colour[c]) for c in RGB] for colour in (unexposed, wanted))
        difference = [shown[c] - right[c] for c in RGB]
        error.put(*at, [*difference, 0])
        errors += difference
        changes += [(1 - frame.reset) * (difference[c] - last[c]) for c in RGB]
        lumas.append((luma(shown), luma(right)))
    bias = [mean(errors[c::3]) for c in RGB]
    colour = (abs(luma(bias)) + 0.5 * (abs(bias[0] - bias[1]) + abs(bias[2] - bias[1])) + 1e-3) ** 0.7
    contrast = total([variance(side) for side in zip(*lumas, strict=True)])
    structure = variance([a - b for a, b in lumas]) / (contrast + STRUCTURE_FLOOR)
    terms = [[v**2 for v in errors], [abs(v) for v in errors], [v**2 for v in changes], [abs(v) for v in changes]]
    sums.put_row([*map(mean, terms), colour, structure, 0, 0])


COMPARE = Kernel(compare, learning=(1, 3))


def judge(inputs: Inputs, output: Tensor, reference: Tensor, before: Tensor) -> tuple[Tensor, Tensor]:
    """The error image, and [clips, 6] means as `compare` lists them. The size must be a multiple of 8."""
    clips, height, width, _ = output.shape
    grid = height // (2 * BLOCK), width // (2 * BLOCK)
    error, sums = COMPARE(
        grid, [inputs.constants, output, reference, before], [like(output), Output((clips, *grid, 32))]
    )
    return error, sums.view(clips, -1, 8).mean(1)[:, :6]
