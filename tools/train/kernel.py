"""Binds a traced function of one quad (2x2 output pixels) to tensors, as a differentiable PyTorch operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from native import Program
from torch import Tensor
from tracing import Number, Trace, Value, code

TYPES = {torch.float32: "float4", torch.float16: "Half4", torch.bfloat16: "Brain4"}

ACCESS = r"""
struct alignas(8) Half4 { Half x, y, z, w; };
struct alignas(8) Brain4 { unsigned xy, zw; };
DEVICE float from_bits(unsigned u) { float f; memcpy(&f, &u, 4); return f; }
DEVICE unsigned to_brain(float f) { unsigned u; memcpy(&u, &f, 4); return (u + 0x7fffu + (u >> 16 & 1u)) >> 16; }
DEVICE float4 load(const float4* p) { return *p; }
DEVICE float4 load(const Half4* p) {
    const Half4 h = *p;
    return make_float4(to_float(h.x), to_float(h.y), to_float(h.z), to_float(h.w));
}
DEVICE float4 load(const Brain4* p) {
    const Brain4 b = *p;
    const unsigned top = 0xffff0000u;
    return make_float4(from_bits(b.xy << 16), from_bits(b.xy & top), from_bits(b.zw << 16), from_bits(b.zw & top));
}
DEVICE void store(float4* p, float4 v) { *p = v; }
DEVICE void store(Brain4* p, float4 v) {
    *p = Brain4{to_brain(v.x) | to_brain(v.y) << 16, to_brain(v.z) | to_brain(v.w) << 16};
}
DEVICE float4 scaled(float4 v, float k) { return make_float4(v.x * k, v.y * k, v.z * k, v.w * k); }
struct Grid { int first, w, h; };
DEVICE int texel(Grid g, float x, float y) {
    return g.first + min(max((int)y, 0), g.h - 1) * g.w + min(max((int)x, 0), g.w - 1);
}
DEVICE void put(float4* p, Grid g, float x, float y, float4 v) {
    if (x < g.w && y < g.h) p[texel(g, x, y)] = v;
}
DEVICE float4 take(const float4* p, Grid g, float x, float y) {
    return x < g.w && y < g.h ? p[texel(g, x, y)] : make_float4(0, 0, 0, 0);
}
DEVICE float4 bilinear(const float4* p, Grid g, float x, float y) {
    const float i = floorf(x - .5f), j = floorf(y - .5f), u = x - .5f - i, v = y - .5f - j;
    float4 sum = make_float4(0, 0, 0, 0);
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        const float4 t = scaled(p[texel(g, i + k % 2, j + k / 2)], (k % 2 ? u : 1 - u) * (k / 2 ? v : 1 - v));
        sum = make_float4(sum.x + t.x, sum.y + t.y, sum.z + t.z, sum.w + t.w);
    }
    return sum;
}
DEVICE void scatter(float4* p, Grid g, float x, float y, float4 d) {
    const float i = floorf(x - .5f), j = floorf(y - .5f), u = x - .5f - i, v = y - .5f - j;
#pragma unroll
    for (int k = 0; k < 4; ++k)
        accumulate(p + texel(g, i + k % 2, j + k / 2), scaled(d, (k % 2 ? u : 1 - u) * (k / 2 ? v : 1 - v)));
}
"""

# Threads go quad by quad within a token, so that a token's four rows are the channels of a channels-last tensor.
POSITION = """const int token_ = thread / 4, clip_ = token_ / (columns_ * rows_);
const float x_ = token_ % columns_ * 2 + thread % 2, y_ = token_ / columns_ % rows_ * 2 + thread / 2 % 2;
"""


@dataclass
class Buffer:
    """A [clips, height, width, channels] tensor as one thread sees it."""

    trace: Trace
    name: str
    channels: int
    differentiable: bool

    def _read(self, expression: str, back: str) -> list[Value]:
        vector = f"t{len(self.trace.forward)}"
        self.trace.forward.append(f"const float4 {vector} = {expression};")
        values = [self.trace.define(f"{vector}.{part}", self.differentiable) for part in "xyzw"]
        if self.differentiable:
            self.trace.backward.append([back.format(f"make_float4({', '.join('d' + v.name for v in values)})")])
        return values

    def _write(self, statement: str, gradient: str, values: Sequence[Number]) -> None:
        self.trace.stores.append(statement.format(f"make_float4({', '.join(map(code, values))})"))
        flows = [
            f"d{value.name} += g.{part};"
            for value, part in zip(values, "xyzw", strict=True)
            if isinstance(value, Value) and value.differentiable
        ]
        if flows:
            self.differentiable = True
            self.trace.backward.append([f"{{ const float4 g = {gradient};", *flows, "}"])

    def _at(self, x: Value, y: Value) -> str:
        return f"{self.name}_grid, {x.name}, {y.name}"

    def _row(self, owner: str, vectors: int) -> list[Value]:
        places = [f"{self.name} + {owner} * {vectors} + {i}" for i in range(vectors)]
        return [value for place in places for value in self._read(f"load({place})", f"store(d_{place}, {{}});")]

    def fetch(self, x: Value, y: Value) -> list[Value]:
        """One texel, clamped to the edge."""
        place = f"{self.name} + texel({self._at(x, y)})"
        return self._read(f"load({place})", f"accumulate(d_{place}, {{}});")

    def sample(self, x: Value, y: Value) -> list[Value]:
        """Bilinear, clamped to the edge, with texel centres at i + 0.5. The position gets no gradient."""
        return self._read(
            f"bilinear({self.name}, {self._at(x, y)})", f"scatter(d_{self.name}, {self._at(x, y)}, {{}});"
        )

    def constants(self) -> list[Value]:
        """All channels of a tensor that has one texel per clip."""
        return self._row("clip_", self.channels // 4)

    def row(self) -> list[Value]:
        """This quad's quarter of its token's channels."""
        return self._row("thread", self.channels // 16)

    def put(self, x: Value, y: Value, values: Sequence[Number]) -> None:
        """Writes one texel, unless it lies beyond the image."""
        at = self._at(x, y)
        self._write(f"put({self.name}, {at}, {{}});", f"take(d_{self.name}, {at})", values)

    def put_row(self, values: Sequence[Number]) -> None:
        vectors = self.channels // 16
        for i in range(vectors):
            place = f"{self.name} + thread * {vectors} + {i}"
            self._write(f"store({place}, {{}});", f"load(d_{place})", values[4 * i : 4 * i + 4])


@dataclass(frozen=True)
class Output:
    shape: tuple[int, int, int, int]
    dtype: torch.dtype = torch.float32


class Kernel:
    """Calls `function(x, y, *inputs, *outputs)` for each quad. Gradients flow to the inputs numbered in `learning`."""

    def __init__(self, function: Callable[..., None], learning: Sequence[int]) -> None:
        self.function, self.learning = function, learning
        self._programs: dict[object, tuple[Program, list[bool]]] = {}

    def program(self, tensors: Sequence[Tensor]) -> tuple[Program, list[bool]]:
        """The kernels for these types and channel counts, and which tensors have gradients."""
        key = tuple((tensor.dtype, tensor.shape[3]) for tensor in tensors)
        if key not in self._programs:
            trace = Trace()
            buffers = [Buffer(trace, f"b{i}", channels, i in self.learning) for i, (_, channels) in enumerate(key)]
            self.function(trace.define("x_"), trace.define("y_"), *buffers)
            typed = [(TYPES[dtype], buffer) for (dtype, _), buffer in zip(key, buffers, strict=True)]
            shared = "int columns_, int rows_" + "".join(
                f", {kind}* __restrict__ {b.name}, int {b.name}_h, int {b.name}_w" for kind, b in typed
            )
            gradients = "".join(f", {kind}* __restrict__ d_{b.name}" for kind, b in typed if b.differentiable)
            start = POSITION + "".join(
                f"const Grid {n}_grid{{clip_ * {n}_w * {n}_h, {n}_w, {n}_h}};\n" for n in (b.name for b in buffers)
            )
            source = (
                f"{ACCESS}KERNEL(forward, {shared}) {{\n{start}{trace.forward_body()}\n}}\n"
                f"KERNEL(backward, {shared}{gradients}) {{\n{start}{trace.backward_body()}\n}}\n"
            )
            self._programs[key] = Program(source), [buffer.differentiable for buffer in buffers]
        return self._programs[key]

    def launch(self, name: str, tokens: tuple[int, int], tensors: Sequence[Tensor], extra: Sequence[Tensor]) -> None:
        rows, columns = tokens
        arguments: list[Tensor | int] = [columns, rows]
        for tensor in tensors:
            arguments += [tensor, tensor.shape[1], tensor.shape[2]]
        self.program(tensors)[0].launch(name, len(tensors[0]) * rows * columns * 4, *arguments, *extra)

    def __call__(self, tokens: tuple[int, int], inputs: Sequence[Tensor], outputs: Sequence[Output]) -> list[Tensor]:
        """`tokens` is the grid of tokens to cover, as rows and columns."""
        return list(_Launch.apply(self, tokens, outputs, *(tensor.contiguous() for tensor in inputs)))  # type: ignore[no-untyped-call]


class _Launch(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, kernel: Kernel, tokens: tuple[int, int], outputs: Sequence[Output], *inputs: Tensor
    ) -> tuple[Tensor, ...]:
        results = [inputs[0].new_empty(output.shape, dtype=output.dtype) for output in outputs]
        kernel.launch("forward", tokens, [*inputs, *results], [])
        flags = kernel.program([*inputs, *results])[1][len(inputs) :]
        ctx.mark_non_differentiable(*(result for result, flag in zip(results, flags, strict=True) if not flag))
        ctx.kernel, ctx.tokens, ctx.flags = kernel, tokens, flags
        ctx.save_for_backward(*inputs)
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:
        inputs, given = ctx.saved_tensors, tuple(gradient.contiguous() for gradient in given)
        found = {i: torch.zeros_like(inputs[i]) for i in sorted(ctx.kernel.learning)}
        flowing = [gradient for gradient, flag in zip(given, ctx.flags, strict=True) if flag]
        # The outputs are never read, so their gradients, which have the same shapes, stand in for them.
        ctx.kernel.launch("backward", ctx.tokens, [*inputs, *given], [*found.values(), *flowing])
        return (None, None, None, *(found.get(i) for i in range(len(inputs))))
