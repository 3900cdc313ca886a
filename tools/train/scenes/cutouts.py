"""Alpha-tested textures: leaves, grass, whole trees and ironwork."""

import math
from random import Random

from .canvas import SIZE, Array, Canvas, Colour, hsv, log_uniform, shade, vary, weather


def greenery(rng: Random) -> Colour:
    hue = rng.uniform(0.19, 0.36) if rng.random() < 0.75 else rng.uniform(0.04, 0.16)
    return hsv(hue, rng.uniform(0.45, 0.8), rng.uniform(0.4, 0.65))


def leaf(canvas: Canvas, x: float, y: float, angle: float, length: float, breadth: float, colour: Colour) -> None:
    """A pointed leaf with one half in shade. Leaves that would cross the card's edge are left out."""
    dx, dy = length * math.cos(angle), length * math.sin(angle)
    if not all(4 < value < SIZE - 4 for value in (x, y, x + dx, y + dy)):
        return
    for side, tone in ((breadth, colour), (-breadth, shade(colour, 0.8))):
        outline = ((0, 0), (0.25, side), (0.6, 0.9 * side), (1, 0))
        canvas.polygon([(x + dx * u - dy * v, y + dy * u + dx * v) for u, v in outline], tone)


def leaves(rng: Random) -> Array:
    """A spray of twigs, with anything from needles to broad leaves."""
    colour, length, breadth = greenery(rng), log_uniform(rng, 14, 50), log_uniform(rng, 0.07, 0.35)
    canvas, contrast = Canvas(shade(colour, 0.8)), rng.uniform(0.2, 0.5)
    twigs = rng.randrange(14, 30)
    each = min(int(rng.uniform(5e4, 1.3e5) / (1.3 * breadth * length**2) / twigs) + 2, 60)
    for twig in range(twigs):
        angle, reach = rng.uniform(0, math.tau), rng.uniform(100, 200)
        x, y = SIZE / 2 + rng.uniform(-50, 50), SIZE / 2 + rng.uniform(-50, 50)
        dx, dy = reach * math.cos(angle), reach * math.sin(angle)
        canvas.line([(x, y), (x + dx, y + dy)], rng.uniform(1.5, 4), (0.25, 0.19, 0.13))
        tone = shade(colour, 0.6 + 0.6 * twig / twigs)
        for _ in range(each):
            along, turn = math.sqrt(rng.random()), angle + rng.uniform(-1.4, 1.4)
            stalk = x + along * dx + rng.gauss(0, 9), y + along * dy + rng.gauss(0, 9)
            leaf(canvas, *stalk, turn, length * rng.uniform(0.7, 1.2), breadth, vary(rng, tone, contrast))
    return weather(rng, canvas.picture(), 0.6)


def grass(rng: Random) -> Array:
    """Bending blades or stalks, some with leaves or flowers."""
    colour, width = greenery(rng), log_uniform(rng, 3, 13)
    canvas = Canvas(shade(colour, 0.85))
    bloom, leafy = hsv(rng.random(), rng.uniform(0, 0.8), 0.9), rng.random() < 0.4
    flowers, blades = rng.choice((0, 0, 0.1, 0.3)), int(rng.uniform(250, 600) / width / (1 + leafy))
    for blade in range(blades):
        root, height, lean = rng.uniform(60, SIZE - 60), rng.uniform(160, SIZE - 30), rng.gauss(0, 70)
        lean = min(max(lean, 10 - root), SIZE - 10 - root)
        tone = vary(rng, shade(colour, 0.7 + 0.5 * blade / blades), 0.35)
        spine = [
            (root + lean * (i / 5) ** 2, SIZE - 3 - height * i / 5, width * (1.05 - (i / 5) ** 2)) for i in range(6)
        ]
        for i in range(5):
            (x, y, half), (x_up, y_up, half_up) = spine[i : i + 2]
            outline = [(x - half, y), (x + half, y), (x_up + half_up, y_up), (x_up - half_up, y_up)]
            canvas.polygon(outline, shade(tone, 0.7 + 0.12 * i))
            if leafy:
                leaf(canvas, x_up, y_up, rng.uniform(-3.4, 0.3), rng.uniform(40, 110), 0.09, vary(rng, tone, 0.3))
        for petal in range(6 if rng.random() < flowers else 0):
            leaf(canvas, *spine[5][:2], petal * math.tau / 6, 18, 0.35, bloom)
    return weather(rng, canvas.picture(), 0.5)


def tree(rng: Random) -> Array:
    """A branching tree, from bare to dense."""
    colour, density, conifer = greenery(rng), rng.choice((1, 6, 10, 14)), rng.random() < 0.35
    canvas = Canvas(shade(colour, 0.75))

    def branch(x: float, y: float, angle: float, length: float, forks: int) -> None:
        end = min(max(x + length * math.cos(angle), 12), SIZE - 12), max(y + length * math.sin(angle), 12)
        canvas.line([(x, y), end], 1.2 * 1.55**forks, (0.24, 0.19, 0.14))
        for turn in (-0.6, 0.05, 0.6) if forks else ():
            if rng.random() < 0.85:
                branch(*end, angle + turn + rng.gauss(0, 0.2), length * rng.uniform(0.55, 0.8), forks - 1)
        tone = vary(rng, shade(colour, 1.25 - 0.8 * end[1] / SIZE), 0.3)
        for _ in range(0 if forks > 1 else density):
            spot = end[0] + rng.gauss(0, 12), end[1] + rng.gauss(0, 12)
            leaf(canvas, *spot, rng.uniform(0, math.tau), 14, 0.3, vary(rng, tone, 0.3))

    if conifer:
        canvas.line([(SIZE / 2, SIZE - 2), (SIZE / 2, 20)], 9, (0.24, 0.19, 0.14))
        for _ in range(900):
            y, side = 15 + 400 * math.sqrt(rng.random()), rng.uniform(-1, 1)
            droop = math.pi / 2 - math.copysign(rng.uniform(0.7, 1.5), side)
            leaf(canvas, SIZE / 2 + 0.36 * y * side, y, droop, 40, 0.1, vary(rng, shade(colour, 0.8), 0.5))
    else:
        branch(SIZE / 2, SIZE - 2, -math.pi / 2, 145, 5)
    return weather(rng, canvas.picture(), 0.6)


def ornament(rng: Random) -> Array:
    """Bars with scrolls or braces between them."""
    colour = hsv(rng.random(), rng.uniform(0, 0.4), 0.55)
    canvas, bars, weight = Canvas(colour), rng.choice((4, 6, 8, 12)), rng.uniform(5, 14)
    pitch, scrolls, rails = SIZE / bars, rng.random() < 0.6, (rng.uniform(30, 120), rng.uniform(300, 480))
    for level in rails:
        canvas.box(0, level, SIZE, weight, colour)
    for bar in range(bars):
        x = (bar + 0.5) * pitch
        canvas.box(x - weight / 2, 4, weight, SIZE - 6, vary(rng, colour, 0.2))
        for level in rails:
            turns = ((0.4 * i, 0.5 * pitch * (1 - i / 34)) for i in range(28))
            scroll = [(x + pitch / 2 + r * math.sin(a), level + pitch / 2 - r * math.cos(a)) for a, r in turns]
            canvas.line(scroll if scrolls else [(x, level), (x + pitch, sum(rails) - level)], 0.7 * weight, colour)
    return weather(rng, canvas.picture(), 0.7)
