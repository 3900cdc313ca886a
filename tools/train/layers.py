"""A network that its layer table describes, as docs/formats.md defines it. Tensors are channels-last."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import quantise
import torch
import torch.nn.functional as F
from networks import interleaved, planar
from torch import Tensor, nn

CONDITIONS = 4  # jitter x and y, then render pixels for each output pixel in x and y
TOKEN_CHANNELS = 16
TOKEN_PIXELS = 16
FRAME = "frame"  # as a matrix-vector layer's source: the conditions
DEEPEST = 32  # tokens along one side of an element of the smallest tensor


class Kind(IntEnum):
    CONVOLUTION = 1
    TRANSPOSED = 3
    MATRIX_VECTOR = 4


class Activation(IntEnum):
    NONE = 0
    RELU = 1
    RELU6 = 2
    CLAMP = 3


class Edge(IntEnum):
    ZERO = 0
    CLAMP = 1
    MIRROR = 2


@dataclass(frozen=True)
class Row:
    """One layer: activation(weights * source + bias + conditions + skip)."""

    name: str
    inputs: int
    outputs: int
    kernel: int = 1
    stride: int = 1
    kind: Kind = Kind.CONVOLUTION
    activation: Activation = Activation.RELU
    edge: Edge = Edge.ZERO
    source: str | None = None  # by default the last row of its sort, matrix-vector or not, or else FRAME
    skip: str | None = None
    conditions: str | None = None  # the matrix-vector layer whose result joins the bias
    bounds: tuple[float, float] = (-1.0, 1.0)  # of Activation.CLAMP
    bits: int = 16  # of a stored weight: 16, or one of quantise.BITS
    block: int = 32
    gain: float = field(default=1.0, compare=False)  # of the random weights that training starts from

    @property
    def is_vector(self) -> bool:
        return self.kind == Kind.MATRIX_VECTOR

    @property
    def padding(self) -> int:
        return (self.kernel - self.stride + 1) // 2

    @property
    def taps(self) -> float:
        """The source's tokens that one of the result's reads, on average."""
        return (self.kernel / self.stride if self.kind == Kind.TRANSPOSED else self.kernel) ** 2


def extended(x: Tensor, before: int, after: int, edge: Edge) -> Tensor:
    """`x` with a border."""
    if edge == Edge.ZERO:
        return F.pad(x, (0, 0, before, after, before, after))
    for axis in (1, 2):
        size = x.shape[axis]
        places = torch.arange(-before, size + after, device=x.device)
        if edge == Edge.MIRROR:
            places = torch.minimum(places.abs(), 2 * size - 2 - places.abs())
        x = x.index_select(axis, places.clamp(0, size - 1))
    return x


class Layer(nn.Module):
    """Weights are laid out as in a model file: [output][ky][kx][input]."""

    def __init__(self, row: Row) -> None:
        super().__init__()
        self.row = row
        spread = row.gain * (row.inputs * row.taps) ** -0.5
        self.weight = nn.Parameter(spread * torch.randn(row.outputs, row.kernel, row.kernel, row.inputs))
        self.bias = nn.Parameter(torch.zeros(row.outputs))

    def product(self, x: Tensor, size: Sequence[int], quantised: bool) -> Tensor:
        """The source times the weights, plus the bias, on a grid of `size` rows and columns."""
        row = self.row
        weight: Tensor = self.weight
        if quantised and row.bits in quantise.BITS:
            weight = quantise.rounded(weight, row.bits, row.block)
        if row.kernel == 1:
            return F.linear(x, weight.flatten(1), self.bias)
        start = 0
        if row.kind == Kind.TRANSPOSED:
            border = 0 if row.kernel == row.stride else -(-row.kernel // row.stride)
            x = extended(x, border, border, row.edge) if border else x
            x = F.conv_transpose2d(planar(x), weight.permute(3, 0, 1, 2), self.bias, row.stride)
            start = border * row.stride + row.padding
        elif row.edge == Edge.ZERO and all(
            (side - 1) * row.stride + row.kernel <= have + 2 * row.padding
            for side, have in zip(size, x.shape[1:3], strict=True)
        ):
            x = F.conv2d(planar(x), planar(weight), self.bias, row.stride, row.padding)
        else:
            x = extended(x, row.padding, row.kernel - 1 - row.padding, row.edge)
            x = F.conv2d(planar(x), planar(weight), self.bias, row.stride)
        return interleaved(x)[:, start : start + size[0], start : start + size[1]]

    def activate(self, x: Tensor) -> Tensor:
        match self.row.activation:
            case Activation.RELU:
                return x.relu()
            case Activation.RELU6:
                return x.clamp(0, 6)
            case Activation.CLAMP:
                return x.clamp(*self.row.bounds)
        return x


def connected(rows: Sequence[Row]) -> list[Row]:
    """The rows with their default sources named."""
    last: dict[bool, str | None] = {True: FRAME, False: None}
    result = []
    for row in rows:
        result.append(replace(row, source=row.source or last[row.is_vector]))
        last[row.is_vector] = row.name
    return result


def spans(rows: Sequence[Row]) -> dict[str, int]:
    """Tokens along one side of an element of each row's result; 0 for a vector. Refuses rows that do not chain."""
    for row, name, channels in ((rows[0], "embed", rows[0].outputs), (rows[-1], "head", rows[-1].inputs)):
        plain = Row(name, row.inputs, row.outputs, activation=Activation.NONE, source=row.source)
        if channels != TOKEN_CHANNELS or replace(row, bits=plain.bits, block=plain.block) != plain:
            raise ValueError(f"{row.name}: expected {name}, a plain 1x1 layer with {TOKEN_CHANNELS} token channels")
    shapes = {FRAME: (0, CONDITIONS), "embed": (1, TOKEN_CHANNELS)}
    for row in rows[1:]:
        span, channels = shapes.get(row.source or "", (0, 0))
        if channels != row.inputs or row.is_vector != (span == 0):
            raise ValueError(f"{row.name}: its source {row.source} is not an earlier row of the right shape")
        if row.name in shapes or row.stride not in (1, 2) or row.kernel < row.stride:
            raise ValueError(f"{row.name}: needs a new name, and a stride of 1 or 2 that is within its kernel")
        span = span // row.stride if row.kind == Kind.TRANSPOSED else span * row.stride
        if not row.is_vector and not 1 <= span <= (1 if row is rows[-1] else DEEPEST):
            raise ValueError(f"{row.name}: its result is too fine or too coarse")
        for added, shape in ((row.skip, (span, row.outputs)), (row.conditions, (0, row.outputs))):
            if added and (row.is_vector or shapes.get(added) != shape):
                raise ValueError(f"{row.name}: {added} is not an earlier row of the right shape")
        shapes[row.name] = span, row.outputs
    return {name: span for name, (span, _) in shapes.items()}


class LayerNetwork(nn.Module):
    """From features to controls. While `quantised` is set, it computes with the weights that its file will hold."""

    def __init__(self, rows: Sequence[Row], quantised: bool = False) -> None:
        super().__init__()
        self.rows, self.quantised = connected(rows), quantised
        self.spans = spans(self.rows)
        self.layers = nn.ModuleList(Layer(row) for row in self.rows)

    def stored_as(self, bits: int, block: int = 32) -> LayerNetwork:
        """A copy whose layers between `embed` and `head` are quantised like this."""
        rows = [self.rows[0], *(replace(row, bits=bits, block=block) for row in self.rows[1:-1]), self.rows[-1]]
        copy = LayerNetwork(rows, quantised=True).to(next(self.parameters()).device)
        copy.load_state_dict(self.state_dict())
        return copy

    def macs_per_pixel(self) -> float:
        """Multiply-adds for each output pixel, with `embed` and `head`."""
        rows = (row for row in self.rows if not row.is_vector)
        return sum(row.inputs * row.outputs * row.taps / self.spans[row.name] ** 2 for row in rows) / TOKEN_PIXELS

    def forward(self, features: Tensor, conditions: Tensor) -> Tensor:
        """`conditions` is [clips, CONDITIONS]."""
        results = {None: features, FRAME: conditions.to(features.dtype).reshape(-1, 1, 1, CONDITIONS)}
        for layer in self.layers:
            assert isinstance(layer, Layer)
            row = layer.row
            size = [-(-side // max(1, self.spans[row.name])) for side in features.shape[1:3]]
            x = layer.product(results[row.source], size, self.quantised)
            for added in (row.conditions, row.skip):
                x = x + results[added] if added else x
            results[row.name] = layer.activate(x)
        return results["head"]
