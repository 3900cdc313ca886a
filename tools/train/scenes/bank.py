"""The texture bank: every family's variants as RGBA8 mip chains in one tensor."""

from collections.abc import Callable
from random import Random

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from . import cutouts, surfaces
from .canvas import SIZE, Array
from .photos import photo

LEVELS = SIZE.bit_length()
TEXELS = (4 * SIZE * SIZE - 1) // 3

FAMILIES: dict[str, Callable[[Random], Array]] = {
    "soil": surfaces.soil,
    "stones": surfaces.stones,
    "masonry": surfaces.masonry,
    "panels": surfaces.panels,
    "facade": surfaces.facade,
    "sign": surfaces.sign,
    "photo": surfaces.soil,  # Stands in when photographs are off.
    "cloud": surfaces.cloud,
    "relief": surfaces.relief,
    "leaves": cutouts.leaves,
    "grass": cutouts.grass,
    "tree": cutouts.tree,
    "ornament": cutouts.ornament,
}


def constants(variants: int) -> dict[str, int]:
    """The bank's layout, as the kernels name it."""
    layout = {"TEXTURE_SIZE": SIZE, "TEXTURE_LEVELS": LEVELS, "TEXTURE_TEXELS": TEXELS, "TEXTURE_VARIANTS": variants}
    return layout | {f"FAMILY_{name.upper()}": index for index, name in enumerate(FAMILIES)}


def mip_chain(picture: Array) -> Tensor:
    # As CMYK, the four channels are averaged independently.
    texels = (np.clip(picture, 0, 1) * 255 + 0.5).astype(np.uint8)
    image = Image.frombytes("CMYK", (SIZE, SIZE), texels.tobytes())
    chain = bytearray().join(image.reduce(1 << level).tobytes() for level in range(LEVELS))
    return torch.frombuffer(chain, dtype=torch.int32)


def generate(variants: int, photos: bool) -> Tensor:
    """int32 [family * variants + variant, TEXELS], the same on every call."""

    def paint(family: str, variant: int) -> Array:
        rng = Random(f"{family} {variant}")
        return photo(rng, variant) if photos and family == "photo" else FAMILIES[family](rng)

    return torch.stack([mip_chain(paint(family, variant)) for family in FAMILIES for variant in range(variants)])
