"""Presets E and F: the U-Net, from features to controls. Tensors are channels-last."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from stages import CONTROLS, FEATURES, FINE_CONTROLS, PIXEL_FEATURES
from torch import Tensor, nn

DOWN = ((16, 32, 3), (32, 64, 1), (64, 128, 3), (128, 128, 3), (128, 256, 3))  # inputs, outputs, kernel
LARGEST_BYTE = 61440
LOOK_WIDTH = 16


class Conv(nn.Module):
    """A convolution whose weights are laid out as in a model file: [output][ky][kx][input]."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, relu: bool = True, gain: float = 1.0, bias: bool = True
    ) -> None:
        super().__init__()
        self.kernel, self.relu = kernel, relu
        self.weight = nn.Parameter(Tensor(outputs, kernel, kernel, inputs))
        self.bias = nn.Parameter(Tensor(outputs).zero_()) if bias else None
        nn.init.normal_(self.weight, std=gain * (inputs * kernel**2) ** -0.5)

    def forward(self, x: Tensor) -> Tensor:
        if self.kernel == 1:
            x = F.linear(x, self.weight.flatten(1), self.bias)
        else:
            x = planar(x)
            x = interleaved(F.conv2d(x, planar(self.weight), self.bias, padding=self.kernel // 2))
        return x.relu() if self.relu else x


def planar(x: Tensor) -> Tensor:
    return x.permute(0, 3, 1, 2)


def interleaved(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1)


def as_bytes(x: Tensor) -> Tensor:
    """As the trunk's results are stored: a half's exponent and top 3 mantissa bits. The gradient passes through."""
    bits = (x.detach().clamp(max=LARGEST_BYTE).half().view(torch.int16) + 0x40) & 0x7F80
    return x + (bits.view(torch.float16).to(x.dtype) - x.detach())


class Pair(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.a, self.b = Conv(inputs, hidden, gain=1.3), Conv(hidden, outputs, gain=0.8)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.b(self.a(x))
        return result


class SecondLook(nn.Module):
    """From a quad's controls and its pixels' features: a change to the first controls, and those of each pixel."""

    def __init__(self) -> None:
        super().__init__()
        self.a = Conv(PIXEL_FEATURES + CONTROLS, LOOK_WIDTH, gain=0.6)
        self.b = Conv(LOOK_WIDTH, 2 * (FINE_CONTROLS - CONTROLS), relu=False, gain=0)  # it begins by changing nothing

    def forward(self, features: Tensor, controls: Tensor) -> Tensor:
        features, controls = features.unflatten(3, (4, -1)), controls.unflatten(3, (4, -1))
        change, fine = self.b(self.a(torch.cat([features[..., :PIXEL_FEATURES], controls], 4))).chunk(2, 4)
        first, rest = controls.chunk(2, 4)
        return torch.cat([first + change, rest, fine], 4).flatten(3)


class UNet(nn.Module):
    """Presets E and F. With fewer levels it is a small trunk on which to compare ideas."""

    def __init__(self, levels: int = len(DOWN), second_look: bool = True, compact: bool = True) -> None:
        super().__init__()
        self.levels, self.compact = levels, compact and second_look
        self.embed = Conv(4 * FEATURES, DOWN[0][0], relu=False)
        for level, shape in enumerate(DOWN[:levels]):
            self.add_module(f"down{level}", Conv(*shape, gain=1.1))
        widths = [outputs for _, outputs, _ in DOWN[:levels]]
        self.mid = Pair(widths[-1], 2 * widths[-1], widths[-1])
        for level in range(levels - 1, 0, -1):
            self.add_module(f"up{level}", Pair(widths[level], widths[level], widths[level - 1]))
        self.up0 = nn.ModuleDict({"a": Conv(widths[0], widths[0], gain=1.3)})
        self.head = Conv(widths[0], 4 * CONTROLS, relu=False, gain=0.1)
        self.look = SecondLook() if second_look else None

    def forward(self, features: Tensor) -> Tensor:
        x, skips = self.embed(features), []
        for level in range(self.levels):
            skips.append(self.get_submodule(f"down{level}")(x))
            x = interleaved(F.max_pool2d(planar(skips[-1]), 2))
        x = self.mid(x)
        for level in reversed(range(self.levels)):
            x, skip = (x, skips[level]) if level else (as_bytes(x), as_bytes(skips[0]))
            x = interleaved(F.interpolate(planar(x), scale_factor=2, mode="bilinear")) + skip
            x = self.get_submodule(f"up{level}" if level else "up0.a")(x)
        controls: Tensor = self.look(features, self.head(x)) if self.look else self.head(x)
        return controls
