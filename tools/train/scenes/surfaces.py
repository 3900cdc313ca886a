"""Opaque textures: ground, walls, signs, and the maps behind clouds and bumps."""

import math
from random import Random

import numpy as np

from .canvas import SIZE, Array, Canvas, Colour, Point, hsv, log_uniform, noise, shade, vary, warp, weather


def earthy(rng: Random) -> Colour:
    return hsv(rng.uniform(0.02, 0.14), rng.uniform(0.05, 0.55), rng.uniform(0.4, 0.7))


def vivid(rng: Random) -> Colour:
    return hsv(rng.random(), rng.uniform(0, 0.9), rng.uniform(0.15, 0.95))


def blob(rng: Random, x: float, y: float, radius: float, corners: int, roughness: float = 0.25) -> list[Point]:
    start = rng.uniform(0, math.tau)
    spokes = ((start + math.tau * i / corners, radius * (1 - roughness * rng.random())) for i in range(corners))
    return [(x + reach * math.cos(angle), y + reach * math.sin(angle)) for angle, reach in spokes]


def soil(rng: Random) -> Array:
    """Earth under a litter of pebbles, blades or fallen leaves of every size."""
    ground = hsv(rng.uniform(0.17, 0.3), rng.uniform(0.4, 0.7), 0.5) if rng.random() < 0.4 else earthy(rng)
    litter, blades, contrast = (ground, ground, earthy(rng)), rng.random(), rng.uniform(0.15, 0.55)
    canvas = Canvas(shade(ground, 0.8))
    for _ in range(rng.randrange(600, 3000)):
        x, y, colour = rng.uniform(0, SIZE), rng.uniform(0, SIZE), vary(rng, rng.choice(litter), contrast)
        radius = min(2.5 / math.sqrt(rng.random() + 1e-4), 40)
        if rng.random() < blades:
            canvas.line([(x, y), (x + rng.gauss(0, 10), y + rng.gauss(0, 14))], rng.uniform(1, 3), colour)
        else:
            canvas.polygon(blob(rng, x, y, radius, 6, 0.5), colour)
    return weather(rng, warp(rng, canvas.picture(), rng.uniform(0, 3)), rng.uniform(0.5, 1.5))


def stones(rng: Random) -> Array:
    """Cobbles, cracked mud or rock: Voronoi cells with dark joints."""
    cells = rng.choice((4, 8, 8, 16, 16, 32))
    generator, pitch = np.random.default_rng(rng.getrandbits(32)), SIZE // cells
    sites = generator.random((2, cells, 1, cells, 1), dtype=np.float32)
    shades = 1 + rng.uniform(0.1, 0.35) * generator.uniform(-1, 1, (cells, 1, cells, 1)).astype(np.float32)
    within = np.arange(pitch, dtype=np.float32) / pitch
    nearest = second = np.full((cells, pitch, cells, pitch), 9, np.float32)
    tone = np.ones_like(nearest)
    for dy, dx in np.ndindex(3, 3):
        site_y, site_x = np.roll(sites, (1 - dy, 1 - dx), (1, 3))
        distance = np.sqrt((site_y + dy - 1 - within[:, None, None]) ** 2 + (site_x + dx - 1 - within) ** 2)
        tone = np.where(distance < nearest, np.roll(shades, (1 - dy, 1 - dx), (0, 2)), tone)
        nearest, second = np.minimum(nearest, distance), np.minimum(second, np.maximum(nearest, distance))
    joint = np.clip((second - nearest) / rng.uniform(0.05, 0.25), 0, 1)
    tone *= (1 - rng.uniform(0.35, 0.8) * (1 - joint)) * (1.15 - 0.3 * nearest)
    picture = tone.reshape(SIZE, SIZE, 1) * np.array([*earthy(rng), 0], np.float32)
    return weather(rng, warp(rng, picture, rng.uniform(0.5, 5)), rng.uniform(0.5, 1.3))


def _courses(rng: Random, canvas: Canvas, colour: Colour, rows: int, columns: int, contrast: float) -> None:
    width, height, joint = SIZE / columns, SIZE / rows, rng.uniform(1, 1 + 40 / rows)
    bond = rng.choice((0, 0.5, 0.5, 0.37))
    for row, column in np.ndindex(rows, columns):
        x, y, face = (column + bond * row % 1) * width, row * height, vary(rng, colour, contrast)
        canvas.box(x, y, width - joint, height - joint, face, 0)
        canvas.box(x, y, width - joint, 1, shade(face, 1.2), 0)
        for _ in range(12 if columns <= 2 else 0):  # The grain of a plank.
            start, level = x + rng.uniform(0, 0.6 * width), y + rng.uniform(0, height - joint)
            canvas.line([(start, level), (start + 0.4 * width, level + rng.gauss(0, 1))], 1, vary(rng, face, 0.3), 0)


def masonry(rng: Random) -> Array:
    """Bricks, tiles or planks."""
    colour = earthy(rng) if rng.random() < 0.8 else vivid(rng)
    canvas = Canvas(shade(colour, 0.35) if rng.random() < 0.7 else (0.7, 0.68, 0.62))
    rows, columns = rng.choice(((32, 10), (24, 8), (16, 6), (8, 8), (16, 16), (8, 4), (12, 1), (20, 2)))
    _courses(rng, canvas, colour, rows, columns, rng.uniform(0.08, 0.3))
    picture = weather(rng, warp(rng, canvas.picture(), rng.uniform(0, 1.5)), rng.uniform(0.3, 1.2))
    return picture.swapaxes(0, 1) if columns <= 2 and rng.random() < 0.5 else picture


def lettering(rng: Random, canvas: Canvas, x: float, y: float, width: float, height: float, colour: Colour) -> None:
    """One line of glyphs made of strokes between the points of a small grid."""
    advance, weight, slant = 0.8 * height, height * rng.uniform(0.08, 0.2), rng.choice((0, 0, 0.2))
    for place in range(int(width / advance)):
        if rng.random() < 0.12:
            continue
        for _ in range(2):
            knots = [(rng.choice((0, 0, 0.27, 0.55, 0.55)), rng.choice((0, 0.5, 1))) for _ in range(3)]
            stroke = [(x + place * advance + (u + slant * (1 - v)) * height, y + v * height) for u, v in knots]
            canvas.line(stroke, weight, colour, 0)


def panels(rng: Random) -> Array:
    """Sheet metal with vents, rivets, stripes and labels."""
    base, accent = hsv(rng.random(), rng.uniform(0, 0.35), rng.uniform(0.35, 0.7)), vivid(rng)
    canvas = Canvas(shade(base, 0.3))

    def split(x: float, y: float, width: float, height: float) -> None:
        if max(width, height) > rng.uniform(50, 260):
            share = rng.choice((0.25, 0.5, 0.5, 0.7))
            if width > height:
                split(x, y, width * share, height)
                split(x + width * share, y, width * (1 - share), height)
            else:
                split(x, y, width, height * share)
                split(x, y + height * share, width, height * (1 - share))
            return
        face, kind = vary(rng, accent if rng.random() < 0.15 else base, 0.2), rng.random()
        canvas.box(x + 1, y + 1, width - 3, height - 3, face)
        if kind < 0.3:
            for slot in range(8, int(height) - 8, rng.choice((5, 8, 12))):
                canvas.box(x + 7, y + slot, width - 15, 2, shade(face, 0.3))
        elif kind < 0.5:
            lettering(rng, canvas, x + 5, y + 6, width - 10, min(14, height / 2), vivid(rng))
        elif kind < 0.65:
            canvas.polygon(blob(rng, x + width / 2, y + height / 2, 0.35 * min(width, height), 20, 0), vivid(rng))
        for across, down in np.ndindex(2, 2):
            canvas.box(x + 4 + across * (width - 12), y + 4 + down * (height - 12), 2, 2, shade(face, 1.5))

    split(0, 0, SIZE, SIZE)
    return weather(rng, canvas.picture(), rng.uniform(0.1, 0.8))


def facade(rng: Random) -> Array:
    """A wall of windows. Alpha marks the panes that are lit at night."""
    wall = earthy(rng) if rng.random() < 0.7 else hsv(rng.random(), 0.3, 0.7)
    canvas = Canvas(shade(wall, rng.uniform(0.55, 1)))
    _courses(rng, canvas, wall, *rng.choice(((48, 16), (32, 12), (16, 8), (40, 3), (4, 4))), rng.uniform(0.03, 0.2))
    storeys, bays, frame = rng.choice((2, 2, 3, 4)), rng.choice((2, 3, 4, 6)), vary(rng, rng.choice(FRAMES), 0.1)
    width, height = SIZE / bays * rng.uniform(0.35, 0.8), SIZE / storeys * rng.uniform(0.4, 0.65)
    across, down, shutters = rng.randint(1, 3), rng.randint(1, 4), vivid(rng) if rng.random() < 0.4 else None
    for storey, bay in np.ndindex(storeys, bays):
        x, y = (bay + 0.5) * SIZE / bays - width / 2, (storey + 0.2) * SIZE / storeys
        lit = rng.uniform(0.3, 1) if rng.random() < 0.4 else 0
        glass = vary(rng, (0.6, 0.5, 0.32) if lit else (0.16, 0.2, 0.26), 0.4)
        canvas.box(bay * SIZE / bays, storey * SIZE / storeys, SIZE / bays, 4, shade(wall, 0.55), 0)
        canvas.box(x - 7, y + height + 3, width + 14, 6, shade(wall, 0.4), 0)
        canvas.box(x - 4, y - 4, width + 6, height + 6, frame, 0)
        for row, column in np.ndindex(down, across):
            pane = x + column * width / across, y + row * height / down, width / across - 3, height / down - 3
            canvas.box(*pane, vary(rng, glass, 0.2), lit)
        for slat in range(0, int(height * rng.random()) if shutters else 0, 5):
            canvas.box(x, y + slat, width, 3, shutters or frame, 0)
    return weather(rng, canvas.picture(), rng.uniform(0.2, 0.9))


FRAMES = ((0.85, 0.85, 0.8), (0.15, 0.15, 0.15), (0.4, 0.28, 0.18))


def sign(rng: Random) -> Array:
    """Flat paint: shapes, stripes, chequers and text."""
    paper = vivid(rng)
    canvas = Canvas(paper)
    for _ in range(rng.randrange(4, 30)):
        shape = blob(
            rng, rng.uniform(0, SIZE), rng.uniform(0, SIZE), log_uniform(rng, 15, 150), rng.choice((3, 4, 30)), 0
        )
        canvas.polygon(shape, vivid(rng))
    y = 0.0
    while y < SIZE - 20:
        height, kind = log_uniform(rng, 10, 70), rng.random()
        band = paper if kind < 0.5 else vivid(rng)
        ink = (0.08, 0.08, 0.1) if sum(band) > 1.4 else (0.92, 0.9, 0.85)
        if kind < 0.8:
            canvas.box(0, y, SIZE, 1.5 * height, band)
        if kind < 0.65:
            lettering(rng, canvas, 8, y + 0.25 * height, SIZE - 16, height, ink)
        elif kind < 0.8:
            for x in range(0, SIZE, int(2 * height)):
                canvas.line([(x, y), (x + height, y + 1.5 * height)], 0.6 * height, ink)
        y += 1.5 * height
    return weather(rng, canvas.picture(), rng.uniform(0, 0.4))


def cloud(rng: Random) -> Array:
    """Independent smooth fields; alpha is the density."""
    density = noise(rng, rng.choice((1.5, 1.7, 1.9)))
    lit = density - np.roll(density, 5, 0) + 0.5 * noise(rng, 1.7)
    return 0.5 + np.float32(0.16) * np.stack([lit, noise(rng, 1.2), noise(rng, 1.5), density], -1)


def relief(rng: Random) -> Array:
    """Slopes along u and v, and the height."""
    height = noise(rng, rng.choice((1.5, 1.7, 1.9))) if rng.random() < 0.6 else stones(rng)[..., 1]
    maps = [height - np.roll(height, 2, 1), height - np.roll(height, 2, 0), height - height.mean(), height]
    return np.stack([0.5 + 0.15 * field / field.std() for field in maps], -1)
