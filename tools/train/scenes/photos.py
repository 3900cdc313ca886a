"""Textures cut from photographs that scikit-image ships, all CC0 or in the public domain."""

from importlib.resources import files
from random import Random

import numpy as np
from PIL import Image

from .canvas import SIZE, Array

CREDITS = {
    "astronaut.png": "NASA, public domain",
    "brick.png": "CC0Textures, CC0",
    "camera.png": "Lav Varshney, CC0",
    "chelsea.png": "Stefan van der Walt, CC0",
    "coffee.png": "Rachel Michetti, CC0",
    "grass.png": "linolafett, CC0",
    "gravel.png": "CC0Textures, CC0",
    "rocket.jpg": "SpaceX, public domain",
}


def photo(rng: Random, variant: int) -> Array:
    name = list(CREDITS)[variant % len(CREDITS)]
    with (files("skimage") / "data" / name).open("rb") as stream:
        image = Image.open(stream).convert("RGBA")
    side = min(image.size)
    left = rng.randint(0, image.width - side)
    square = image.resize((SIZE, SIZE), Image.Resampling.LANCZOS, (left, 0, left + side, side))
    return np.asarray(square, np.float32) / np.float32(280)
