"""What names a clip, and what comes of rendering one."""

from dataclasses import dataclass
from enum import Flag, auto

from torch import Tensor

# Seeds below this are kept out of training, and their clips have no cuts or resets.
FIRST_TRAINING_SEED = 65536


class Effect(Flag):
    """What a clip has beyond clean shading and a usual camera."""

    NONE = 0
    RAIN = auto()
    SPARKS = auto()
    SCREENS = auto()  # and skies, which move without vectors
    DITHER = auto()  # of hair, fades and foliage
    NOISE = auto()  # of rays, in shadows, occlusion and gloss
    FLICKER = auto()  # of lamps, thin strips and a muzzle
    CREEPING = auto()  # the world stands still, and the camera pans by a few hundredths of a pixel
    UNJITTERED = auto()


MODERN = Effect.RAIN, Effect.SPARKS, Effect.SCREENS, Effect.DITHER, Effect.NOISE, Effect.FLICKER


@dataclass(frozen=True)
class Clip:
    """The seed chooses the world, the camera and the imagined game's habits."""

    seed: int
    ratio: float
    hdr: bool = True
    still: bool = False
    """Freezes the camera and the world; jitter and shading noise go on."""
    loop: int = 0
    """If positive, all animation repeats after this many frames."""
    effects: Effect = Effect.NONE

    def render_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return round(size[0] / self.ratio), round(size[1] / self.ratio)


@dataclass(frozen=True)
class Frames:
    """Tensors indexed by clip and frame. The inputs fill the top left of their capacity; the rest is zero."""

    colour: Tensor
    """f16 [B, T, h, w, 4]: linear HDR or perceptual LDR colour, and the bias-current-colour mask."""
    geometry: Tensor
    """f16 [B, T, h, w, 4]: motion to the previous frame in render pixels, log2 of inverted depth (sky -24), 0."""
    reference: Tensor
    """f16 [B, T, H, W, 4]: the pixel's mean of x / (1 + x) for HDR or of x for LDR, and 0."""
    info: Tensor
    """f32 [B, T, 5]: render width and height, jitter x and y, reset."""


VALIDATION = [
    Clip(50, 2.0),  # Following a car down a country road.
    Clip(12, 2.0),  # Strings of bulbs at night.
    Clip(5, 2.0),  # Moving shadows beside a wood.
    Clip(14, 2.0, hdr=False),  # Creeping through a hall.
    Clip(55, 2.0),  # Undergrowth rushing past.
    Clip(30, 2.0),  # A still camera, smoke and swaying grass.
    Clip(58, 2.0, hdr=False),  # Houses and signs by day.
    Clip(53, 2.0),  # A lit street.
    Clip(21, 2.0),  # Very fast motion.
    Clip(61, 2.0, hdr=False),  # Railings and cobbles.
    Clip(13, 2.0),  # A nearly still meadow behind a fence.
    Clip(11, 2.0),  # A dark street from above.
]

# Six worlds for each kind.
VALIDATION_BY_KIND = {
    kind: [Clip(100 + 10 * number + i, 2.0, hdr=i > 0, effects=kind) for i in range(6)]
    for number, kind in enumerate(MODERN)
}
