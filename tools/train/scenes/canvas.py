"""Drawing tools for textures that tile. Pictures are float32 [SIZE, SIZE, 4] in 0-1, with a gamma of 2."""

import colorsys
from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

SIZE = 512
OVERSAMPLING = 2

Array = NDArray[np.float32]
Colour = tuple[float, float, float]
Point = tuple[float, float]


@cache
def _noise_field(slope: float, index: int) -> Array:
    frequency = np.hypot(np.fft.fftfreq(SIZE)[:, None], np.fft.rfftfreq(SIZE)[None]) + 2 / SIZE
    white = np.random.default_rng(index).standard_normal((SIZE, SIZE))
    field = np.fft.irfft2(np.fft.rfft2(white) / frequency**slope)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def noise(rng: Random, slope: float) -> Array:
    """A field of unit variance whose amplitude falls as frequency ** -slope."""
    return np.roll(_noise_field(slope, rng.randrange(3)), (rng.randrange(SIZE), rng.randrange(SIZE)), (0, 1))


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def hsv(hue: float, saturation: float, value: float) -> Colour:
    return colorsys.hsv_to_rgb(hue % 1, saturation, value)


def vary(rng: Random, colour: Colour, amount: float) -> Colour:
    """A lighter or darker colour, of nearly the same hue."""
    gain, warmth = 1 + amount * rng.uniform(-1, 1), 0.25 * amount * rng.uniform(-1, 1)
    return colour[0] * gain * (1 + warmth), colour[1] * gain, colour[2] * gain * (1 - warmth)


def shade(colour: Colour, gain: float) -> Colour:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


def _ink(colour: Colour, alpha: float) -> tuple[int, ...]:
    return tuple(min(int(255 * channel), 255) for channel in (*colour, alpha))


class Canvas:
    """Anti-aliased shapes in texels, which wrap around the edges. Alpha is a fourth channel and is not blended."""

    def __init__(self, background: Colour, alpha: float = 0.0) -> None:
        self.image = Image.new("RGBA", (SIZE * OVERSAMPLING,) * 2, _ink(background, alpha))
        self.draw = ImageDraw.Draw(self.image)

    @staticmethod
    def _copies(points: Sequence[Point]) -> list[list[Point]]:
        def shifts(values: Sequence[float]) -> list[int]:
            return [0] + [SIZE] * (min(values) < 0) + [-SIZE] * (max(values) > SIZE)

        xs, ys = zip(*points, strict=True)
        return [
            [((x + dx) * OVERSAMPLING, (y + dy) * OVERSAMPLING) for x, y in points]
            for dx in shifts(xs)
            for dy in shifts(ys)
        ]

    def polygon(self, points: Sequence[Point], colour: Colour, alpha: float = 1.0) -> None:
        for copy in self._copies(points):
            self.draw.polygon(copy, _ink(colour, alpha))

    def line(self, points: Sequence[Point], width: float, colour: Colour, alpha: float = 1.0) -> None:
        for copy in self._copies(points):
            self.draw.line(copy, _ink(colour, alpha), max(round(width * OVERSAMPLING), 1))

    def box(self, x: float, y: float, width: float, height: float, colour: Colour, alpha: float = 1.0) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour, alpha)

    def picture(self) -> Array:
        # Pillow would weigh colour by alpha if it reduced the channels together.
        channels = [np.asarray(channel.reduce(OVERSAMPLING)) for channel in self.image.split()]
        return np.stack(channels, -1).astype(np.float32) / np.float32(255)


def warp(rng: Random, picture: Array, texels: float) -> Array:
    """Makes straight edges wander."""
    rows = (np.arange(SIZE)[:, None] + (texels * noise(rng, 1.9)).astype(int)) & (SIZE - 1)
    columns = (np.arange(SIZE) + (texels * noise(rng, 1.9)).astype(int)) & (SIZE - 1)
    return np.take(picture.reshape(-1, 4), rows * SIZE + columns, axis=0)


def weather(rng: Random, picture: Array, amount: float) -> Array:
    """Adds stains, grain and a little baked lighting."""
    stains = noise(rng, 1.5)
    gain = 1 + amount * (rng.uniform(0.02, 0.1) * stains + rng.uniform(0.02, 0.12) * noise(rng, 0.8))
    gain -= amount * rng.uniform(0, 0.25) * np.clip(4 * (noise(rng, 1.2) - 0.9), 0, 1)
    green = picture[..., 1]
    gain += rng.uniform(0, 0.9) * (green - np.roll(green, (2, 1), (0, 1)))
    picture[..., :3] *= gain[..., None]
    picture[..., 0] *= 1 + 0.04 * amount * noise(rng, 1.5)
    return picture
