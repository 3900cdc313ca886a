"""Preset M: a windowed transformer. Tensors are [clips, rows, columns, channels]."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import torch
import torch.nn.functional as F
from networks import Conv
from stages import FEATURES, FINE_CONTROLS
from torch import Tensor, nn

WINDOW = 4
HEAD = 32
EPSILON = 2**-13
MIDDLE_SHIFTS = (2, 0, 2, 0, 2, 0)


class Table(nn.Module):
    """Learned constants that are no matrix."""

    def __init__(self, rows: int, columns: int, value: float) -> None:
        super().__init__()
        self.values = nn.Parameter(torch.full((rows, columns), value))


def normalise(x: Tensor, gain: Tensor) -> Tensor:
    """The table holds the gain minus 1, which weight decay and bf16 treat better."""
    wide = x.float()
    return (wide * (wide.square().mean(-1, keepdim=True) + EPSILON).rsqrt() * (1 + gain.float())).to(x.dtype)


def gelu(x: Tensor) -> Tensor:
    """A form that takes two packed instructions."""
    return x * (0.3125 * x + 0.5).clamp(0, 1)


def mirror(x: Tensor, margin: int) -> Tensor:
    for axis in (1, 2):
        before, after = x.narrow(axis, 1, margin), x.narrow(axis, x.shape[axis] - 1 - margin, margin)
        x = torch.cat([before.flip(axis), x, after.flip(axis)], axis)
    return x


def gather(x: Tensor, side: int) -> Tensor:
    """Each side x side square of tokens becomes one more axis, row by row."""
    clips, rows, columns, channels = x.shape
    squares = x.view(clips, rows // side, side, columns // side, side, channels).transpose(2, 3)
    return squares.reshape(clips, rows // side, columns // side, side * side, channels)


def spread(x: Tensor, side: int) -> Tensor:
    clips, rows, columns = x.shape[:3]
    return (
        x.reshape(clips, rows, columns, side, side, -1).transpose(2, 3).reshape(clips, rows * side, columns * side, -1)
    )


def block(
    x: Tensor,
    heads: int,
    shift: int,
    tables: Sequence[Tensor],
    matrices: Sequence[Tensor],
    biases: Sequence[Tensor | None],
) -> Tensor:
    (norm1, position, norm2), (qv, out, mlp1, mlp2) = tables, matrices
    windows = gather(mirror(x, shift) if shift else x, WINDOW)
    projected = F.linear(normalise(windows, norm1), qv).view(-1, WINDOW**2, 2, heads, HEAD)
    query, value = projected.permute(2, 0, 3, 1, 4).unbind()
    scores = query @ query.mT * HEAD**-0.5 + position.view(heads, WINDOW**2, WINDOW**2)
    mixed = (scores.softmax(-1) @ value).transpose(1, 2).reshape(*windows.shape[:4], -1)
    update = spread(F.linear(mixed, out, biases[0]), WINDOW)
    x = x + (update[:, shift:-shift, shift:-shift] if shift else update)
    return x + F.linear(gelu(F.linear(normalise(x, norm2), mlp1, biases[1])), mlp2, biases[2])


@cache
def compiled_block() -> Callable[..., Tensor]:
    return torch.compile(block, dynamic=False)


class Block(nn.Module):
    def __init__(self, channels: int, heads: int, shift: int) -> None:
        super().__init__()
        self.heads, self.shift = heads, shift
        self.norm1 = Table(1, channels, 0.0)
        self.qv = Conv(channels, 2 * HEAD * heads, relu=False, gain=0.6, bias=False)
        self.position = Table(heads, WINDOW**4, 0.0)
        self.out = Conv(HEAD * heads, channels, relu=False, gain=0.3)
        self.norm2 = Table(1, channels, 0.0)
        self.mlp1 = Conv(channels, 4 * channels, relu=False)
        self.mlp2 = Conv(4 * channels, channels, relu=False, gain=0.3)
        # Keys equal queries, so a token would attend mostly to itself. Start each head looking at one neighbour.
        y, x = torch.arange(WINDOW**2) // WINDOW, torch.arange(WINDOW**2) % WINDOW
        for head, (dx, dy) in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))[:heads]):
            gap = (x[None] - x[:, None] - dx) ** 2 + (y[None] - y[:, None] - dy) ** 2
            self.position.values.data[head] = (-1.5 * gap.float().sqrt()).flatten()

    def forward(self, x: Tensor) -> Tensor:
        tables = [self.norm1.values, self.position.values, self.norm2.values]
        matrices = [layer.weight.flatten(1) for layer in (self.qv, self.out, self.mlp1, self.mlp2)]
        biases = [layer.bias for layer in (self.out, self.mlp1, self.mlp2)]
        run = compiled_block() if x.is_cuda and torch.is_grad_enabled() else block
        return run(x, self.heads, self.shift, tables, matrices, biases)


class Transformer(nn.Module):
    def __init__(self, forgets: bool = True) -> None:
        super().__init__()
        self.forgets = forgets  # its stages limit `keep`
        self.embed = Conv(4 * FEATURES, 64, relu=False)
        self.enc1, self.merge1 = Block(64, 2, 2), Conv(256, 96, relu=False)
        self.enc2, self.merge2 = Block(96, 4, 2), Conv(384, 128, relu=False)
        self.mid = nn.Sequential(*(Block(128, 4, shift) for shift in MIDDLE_SHIFTS))
        self.expand2, self.dec2 = Conv(128, 384, relu=False, gain=0.3), Block(96, 4, 0)
        self.expand1, self.dec1 = Conv(96, 256, relu=False, gain=0.3), Block(64, 2, 0)
        # The head sees the features again: 64 channels cannot carry all that 16 pixels need.
        self.fuse = Conv(64 + 4 * FEATURES, 128)
        self.head = Conv(128, 4 * FINE_CONTROLS, relu=False, gain=0.05)

    def forward(self, features: Tensor) -> Tensor:
        skip1 = self.enc1(self.embed(features))
        skip2 = self.enc2(self.merge1(gather(skip1, 2).flatten(3)))
        x = self.mid(self.merge2(gather(skip2, 2).flatten(3)))
        x = self.dec2(spread(self.expand2(x), 2) + skip2)
        x = self.dec1(spread(self.expand1(x), 2) + skip1)
        controls: Tensor = self.head(self.fuse(torch.cat([x, features], 3)))
        return controls
