"""Turns per-thread arithmetic, written in Python, into one forward and one backward kernel.

The stages around the trunk are about a thousand scalar operations and forty texture reads per thread. As tensor
operations they would dominate a training step; traced, each is a single launch, and reads like the shader it becomes.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

# Operation: its C expression, then the derivative by each argument ("" where there is none). r is the result.
RULES: dict[str, tuple[str, ...]] = {
    "add": ("{0} + {1}", "1.f", "1.f"),
    "sub": ("{0} - {1}", "1.f", "-1.f"),
    "mul": ("{0} * {1}", "{1}", "{0}"),
    "rcp": ("1.f / {0}", "-{r} * {r}"),
    "sqrt": ("sqrtf({0})", ".5f / {r}"),
    "exp2": ("exp2f({0})", ".69314718f * {r}"),
    "pow": ("powf({0}, {1})", "{1} * {r} / {0}", ""),
    "sigmoid": ("1.f / (1.f + exp2f(-{0}))", ".69314718f * {r} * (1.f - {r})"),
    "abs": ("fabsf({0})", "copysignf(1.f, {0})"),
    "min": ("fminf({0}, {1})", "({0} <= {1})", "({0} > {1})"),
    "max": ("fmaxf({0}, {1})", "({0} >= {1})", "({0} < {1})"),
    "floor": ("floorf({0})", ""),
    "less": ("{0} < {1} ? 1.f : 0.f", "", ""),
    "select": ("{0} != 0.f ? {1} : {2}", "", "{0}", "(1.f - {0})"),
    "round": ("rintf({0} * {1}) / {1}", "1.f", ""),
    "half": ("to_float(to_half({0}))", "1.f"),
}


@dataclass
class Trace:
    """The statements of one kernel, and for each the statements that carry its gradient back."""

    forward: list[str] = field(default_factory=list)
    stores: list[str] = field(default_factory=list)
    backward: list[list[str]] = field(default_factory=list)
    differentiable: list[str] = field(default_factory=list)

    def define(self, expression: str, differentiable: bool = False) -> Value:
        value = Value(self, f"v{len(self.forward)}", differentiable)
        self.forward.append(f"const float {value.name} = {expression};")
        if differentiable:
            self.differentiable.append(value.name)
        return value

    def forward_body(self) -> str:
        return "\n".join(self.forward + self.stores)

    def backward_body(self) -> str:
        """Computes each forward value again just before its first use, which keeps few of them alive at a time."""
        lines = [f"float d{name} = -0.f;" for name in self.differentiable]  # -0 + x folds to x; 0 + x does not
        defined: set[int] = set()

        def emit(line: str) -> None:
            for index in map(int, re.findall(r"\b[tv](\d+)\b", line)):
                if index not in defined:
                    defined.add(index)
                    emit(self.forward[index])
            lines.append(line)

        for group in reversed(self.backward):
            emit(" ".join(group))
        return "\n".join(lines)


@dataclass(frozen=True)
class Value:
    """A float that exists once per thread."""

    trace: Trace
    name: str
    differentiable: bool

    def __add__(self, other: Number) -> Value:
        return apply("add", self, other)

    def __radd__(self, other: float) -> Value:
        return apply("add", other, self) if other else self

    def __sub__(self, other: Number) -> Value:
        return apply("sub", self, other)

    def __rsub__(self, other: float) -> Value:
        return apply("sub", other, self)

    def __mul__(self, other: Number) -> Value:
        return apply("mul", self, other)

    def __rmul__(self, other: float) -> Value:
        return apply("mul", other, self)

    def __truediv__(self, other: Number) -> Value:
        return self * (apply("rcp", other) if isinstance(other, Value) else 1 / other)

    def __rtruediv__(self, other: float) -> Value:
        return other * apply("rcp", self)

    def __neg__(self) -> Value:
        return self * -1

    def __abs__(self) -> Value:
        return apply("abs", self)

    def __pow__(self, exponent: float) -> Value:
        return self * self if exponent == 2 else apply("pow", self, exponent)

    def __lt__(self, other: Number) -> Value:
        return apply("less", self, other)

    def __gt__(self, other: Number) -> Value:
        return apply("less", other, self)


Number = Value | float


def code(number: Number) -> str:
    return number.name if isinstance(number, Value) else f"({float(number)!r}f)"


def apply(operation: str, *arguments: Number) -> Value:
    expression, *derivatives = RULES[operation]
    names = [code(argument) for argument in arguments]
    trace = next(argument.trace for argument in arguments if isinstance(argument, Value))
    flows = [
        (argument.name, derivative)
        for argument, derivative in zip(arguments, derivatives, strict=True)
        if derivative and isinstance(argument, Value) and argument.differentiable
    ]
    result = trace.define(expression.format(*names), bool(flows))
    trace.backward.append([f"d{to} += d{result.name} * ({by.format(*names, r=result.name)});" for to, by in flows])
    return result


def sqrt(x: Value) -> Value:
    return apply("sqrt", x)


def exp2(x: Value) -> Value:
    return apply("exp2", x)


def sigmoid(x: Value) -> Value:
    """In base 2, which is the exponential that GPUs have: 1 / (1 + 2^-x)."""
    return apply("sigmoid", x)


def floor(x: Value) -> Value:
    return apply("floor", x)


def minimum(first: Value, *others: Number) -> Value:
    return minimum(apply("min", first, others[0]), *others[1:]) if others else first


def maximum(first: Value, *others: Number) -> Value:
    return maximum(apply("max", first, others[0]), *others[1:]) if others else first


def clamp(x: Value, low: Number, high: Number) -> Value:
    return minimum(maximum(x, low), high)


def select(condition: Value, if_true: Number, if_false: Number) -> Value:
    """`condition` is 0 or 1, as a comparison gives it."""
    return apply("select", condition, if_true, if_false)


def mix(a: Number, b: Number, t: Value) -> Value:
    return t * (b - a) + a


def total(values: Sequence[Value]) -> Value:
    return sum(values[1:], values[0])


def quantise(x: Value, steps: float) -> Value:
    """As a normalised integer image stores it. The gradient passes through."""
    return apply("round", x, steps)


def half(x: Value) -> Value:
    """As an f16 image stores it. The gradient passes through."""
    return apply("half", x)
