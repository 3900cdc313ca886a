"""The stages before and after the trunk, for one quad (2x2 output pixels). The shaders compute exactly this.

Colours are in working space: x / (1 + x) of the exposed colour for HDR, the value itself for LDR.
Positions are in pixels, with texel centres at i + 0.5. Pairs are (x, y). Features and the blend's weights are rounded
to halves, in which the shaders compute them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kernel import Buffer
from tracing import (
    Number,
    Value,
    clamp,
    exp2,
    floor,
    half,
    maximum,
    minimum,
    mix,
    quantise,
    select,
    sigmoid,
    sqrt,
    total,
)

FEATURES = 32
PIXEL_FEATURES = 16  # the first ones, four for each pixel, which need nothing that the reconstruction does not read
PIXELS = ((0, 0), (1, 0), (0, 1), (1, 1))
TAPS = tuple((i, j) for j in (-1, 0, 1) for i in (-1, 0, 1))
RGB = range(3)
MAX_WEIGHT = 16  # of the samples gathered in a history pixel; its alpha holds the weight over this
MASK_STRENGTH = 0.85
MISSED_DEPTH = 0.99  # in log2: only a surface at half the distance of what the samples show counts as missed
OVERSHOOT = 0.45
# The most that `keep` may be before its sigmoid. With it a history forgets a 17th in each frame, so an error that is
# too slow for training to see cannot add up for long. The stages of older models have none.
MOST_KEEP, ANY_KEEP = 4, 100
# Near 1, `detail` goes on fitting the history to the samples for hundreds of frames, and a
# short jitter sequence has too few of those to hold every pixel.
MOST_DETAIL = 0.6
FALLOFF = 3.75  # the nearest sample's weight halves this many times per squared output pixel

Colour = list[Value]


class Controls(NamedTuple):
    """What the head says about one quad, in the order of its channels."""

    width: Value  # the filter for the new samples: its narrowness along x and y, and its slant
    height: Value
    slant: Value
    keep: Value  # the history's share against that filter
    decay: Value  # how much of the history's weight survives
    gain: Value  # the weight of the nearest sample
    outlier: Value  # how that weight changes where the sample disagrees with the history
    detail: Value  # how much of the history's fine detail goes into the filtered samples
    sharpen: Value  # how far the warp's blur is undone
    restrain: Value  # how far the history is pulled into the samples' range
    doubt: Value  # how `keep` changes where the sample disagrees with the history
    prior: Value  # the weight that a pixel has without any history


class Blending(NamedTuple):
    """Those of the controls that every preset has."""

    decay: Value
    gain: Value
    outlier: Number
    restrain: Value
    doubt: Number
    prior: Value
    most_keep: float = ANY_KEEP
    spread: Number = 0  # how much more slowly the nearest sample's weight falls with its distance

    @property
    def forgets(self) -> bool:
        """Such stages also limit `detail`, and how dark a correction may make a pixel."""
        return self.most_keep < ANY_KEEP


STATE = 4  # recurrent channels, which follow the controls
COMPACT_STEPS = 14  # compact stages keep three of them in 5 bits each, and take the fourth as the crispness
CONTROLS = len(Controls._fields) + STATE
# Presets E, F and M add for each pixel a change of `keep`, then a correction.
FINE_CONTROLS = CONTROLS + 2 * len(PIXELS)


class Frame:
    """What is the same for all quads of a frame."""

    def __init__(self, constants: Buffer) -> None:
        values = constants.constants()
        self.render, self.output, self.jitter = values[0:2], values[2:4], values[4:6]
        self.reset, self.exposure, self.hdr = values[6:9]
        self.lacks_depth = values[11]  # then the depth is 0 everywhere, and the motion is dilated
        self.step = [r / o for r, o in zip(self.render, self.output, strict=True)]  # render pixels per output pixel
        self.ratio = [o / r for r, o in zip(self.render, self.output, strict=True)]

    def fetch(self, image: Buffer, x: Value, y: Value) -> list[Value]:
        return image.fetch(minimum(x, self.render[0] - 1), minimum(y, self.render[1] - 1))

    def working(self, colour: Sequence[Value]) -> Colour:
        exposed = [c * self.exposure for c in colour[:3]]
        return [c / (1 + c * self.hdr) for c in exposed]


class Window:
    """The 3x3 render samples around a quad's centre. Up to ratio 1 it holds the four around each of its pixels.

    A `mirrored` one numbers its taps and pixels so that the middle sample lies right of and below the centre.
    """

    def __init__(self, frame: Frame, quad: Sequence[Value], colour: Buffer, mirrored: bool = False) -> None:
        self.frame = frame
        self.centre = [2 * q + 1 for q in quad]
        self.position = [c * s + j for c, s, j in zip(self.centre, frame.step, frame.jitter, strict=True)]
        texel = [floor(p) for p in self.position]
        offset = [t + 0.5 - p for t, p in zip(texel, self.position, strict=True)]
        self.mirror: list[Number] = [1 - 2 * (o < 0) if mirrored else 1 for o in offset]
        fetched = {tap: frame.fetch(colour, *self.moved(texel, tap)) for tap in TAPS}
        self.mask = fetched[0, 0][3]
        self.samples = {tap: frame.working(value) for tap, value in fetched.items()}
        self.low = [minimum(*(s[c] for s in self.samples.values())) for c in RGB]
        self.high = [maximum(*(s[c] for s in self.samples.values())) for c in RGB]
        # From the quad's centre, then from each of its columns and rows, to the middle sample, in render pixels.
        self.offset = [abs(o) if mirrored else o for o in offset]
        self.offsets = [[o + 0.5 * s, o - 0.5 * s] for o, s in zip(self.offset, frame.step, strict=True)]

    def moved(self, start: Sequence[Value], by: Sequence[Number]) -> list[Value]:
        return [start[a] + self.mirror[a] * by[a] for a in (0, 1)]

    def place(self, n: int) -> tuple[Value, Value]:
        """The texel of the quad's nth pixel."""
        x, y = self.moved(self.centre, [p - 0.5 for p in PIXELS[n]])
        return x - 0.5, y - 0.5

    def filtered(self, weights: Sequence[Sequence[dict[int, Value]]]) -> list[Colour]:
        """For each pixel, a separable filter of the samples. `weights` has the taps of each column, then each row."""
        across, down = weights
        rows = [
            {j: [total([w * self.samples[i, j][c] for i, w in taps.items()]) for c in RGB] for j in down[0]}
            for taps in across
        ]
        return [[total([w * rows[i][tap][c] for tap, w in down[j].items()]) for c in RGB] for i, j in PIXELS]

    def nearest(self, pixel: tuple[int, int], values: dict[tuple[int, int], Colour]) -> tuple[Colour, Value]:
        """The value at the tap nearest to a pixel, and its squared distance in output pixels."""
        i, j = (2 * p - 1 for p in pixel)  # the only way in which that tap can lie off the middle
        dx, dy = self.offsets[0][pixel[0]], self.offsets[1][pixel[1]]
        off_x, off_y = abs(dx) > 0.5, abs(dy) > 0.5
        rows = [[select(off_x, values[i, row][c], values[0, row][c]) for c in RGB] for row in (0, j)]
        distance = ((dx + off_x * i) * self.frame.ratio[0]) ** 2 + ((dy + off_y * j) * self.frame.ratio[1]) ** 2
        return [select(off_y, rows[1][c], rows[0][c]) for c in RGB], distance

    def in_history(self, tap: tuple[int, int], motion: Sequence[Value]) -> list[Value]:
        """Where the point that a tap shows was in the previous output."""
        was = [c + m for c, m in zip(self.centre, motion, strict=True)]
        return self.moved(was, [(self.offset[a] + tap[a]) * self.frame.ratio[a] for a in (0, 1)])


def luma(colour: Sequence[Value]) -> Value:
    return 0.25 * (colour[0] + colour[2]) + 0.5 * colour[1]


def lightness(colour: Sequence[Value]) -> Value:
    return sqrt(luma(colour) + 1e-3)


def squash(x: Value) -> Value:
    """Odd, with slope 1 at 0, within (-1, 1)."""
    return x / (1 + abs(x))


def apart(a: Sequence[Value], b: Sequence[Value]) -> Value:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def resampling_loss(motion: Value) -> tuple[Value, Value]:
    """The second and third moments of the bilinear filter for a shift by this many pixels."""
    fraction = motion - floor(motion)
    variance = fraction * (1 - fraction)
    return variance, variance * (1 - 2 * fraction)


def nearest_of(surfaces: Sequence[list[Value]]) -> list[Value]:
    """Each is a motion and a log depth. The first wins a tie."""
    front = surfaces[0]
    for other in surfaces[1:]:
        closer = other[2] > front[2]
        front = [select(closer, a, b) for a, b in zip(other, front, strict=True)]
    return front


def choose_motion(window: Window, geometry: Buffer) -> tuple[list[Value], Value, Value]:
    """Of the four samples around the quad's centre: the front surface's motion in output pixels, its log depth, and
    how far the others' motions are from it.

    Samples that move like the front one are interpolated. Taking one alone would be biased on every slanted surface,
    and the history would creep.
    """
    frame = window.frame
    corner = [floor(p - 0.5) for p in window.position]
    u, v = (p - 0.5 - c for p, c in zip(window.position, corner, strict=True))
    fetched = [frame.fetch(geometry, corner[0] + i, corner[1] + j) for i, j in PIXELS]
    samples = [[s[0] * frame.ratio[0], s[1] * frame.ratio[1], s[2]] for s in fetched]
    areas = [(u if i else 1 - u) * (v if j else 1 - v) for i, j in PIXELS]
    rows = [[select(u < 0.5, samples[row][a], samples[row + 1][a]) for a in range(3)] for row in (0, 2)]
    closest = [select(v < 0.5, above, below) for above, below in zip(*rows, strict=True)]
    front = [select(frame.lacks_depth, a, b) for a, b in zip(closest, nearest_of(samples), strict=True)]
    gaps = [apart(sample, front) for sample in samples]
    weights = [(area + 1e-3) * maximum(1 - 2 * gap, 0) for area, gap in zip(areas, gaps, strict=True)]
    scale = 1 / total(weights)
    motion = [scale * total([w * s[a] for w, s in zip(weights, samples, strict=True)]) for a in (0, 1)]
    split = total([area * gap for area, gap in zip(areas, gaps, strict=True)])
    # Dilated vectors change a texel away from their edge, so even a far sample's gap counts.
    return motion, front[2], select(frame.lacks_depth, total(gaps), split)


def expected_surface(quad: Sequence[Value], depth: Value, old_guide: Buffer) -> tuple[list[Value], Value]:
    """The guide of the nearest surface that, moving on as it did, now covers this quad; and whether there is one
    that is much nearer than `depth`.

    The samples often miss a wire. Its history would then follow the background and tear into dashes.
    """
    nearby = [old_guide.fetch(quad[0] + 2 * i - 1, quad[1] + 2 * j - 1) for i, j in PIXELS]
    front = nearest_of(nearby)
    source = old_guide.fetch(*(floor(quad[a] + 0.5 + 0.5 * front[a]) for a in (0, 1)))
    return source, (apart(source, front) < 0.5) * (minimum(front[2], source[2]) > depth + MISSED_DEPTH)


class Surface(NamedTuple):
    motion: list[Value]  # in output pixels
    depth: Value  # log2 of inverted depth
    split: Value  # how far the other samples' motions are from this one


class Comparison:
    """A quad's samples against the history that its motion leads to."""

    def __init__(self, window: Window, surface: Surface, history: Buffer, state: Buffer, old_guide: Buffer) -> None:
        frame, motion = window.frame, [half(m) for m in surface.motion]
        self.window, self.split = window, surface.split
        self.was = [c + m for c, m in zip(window.centre, motion, strict=True)]
        inside = [(w > 0) * (w < size + 0.5) for w, size in zip(self.was, frame.output, strict=True)]
        self.valid = valid = (1 - frame.reset) * inside[0] * inside[1]
        self.trust = valid * (1 - MASK_STRENGTH * window.mask)
        self.guide = [*motion, half(surface.depth), half(self.trust)]

        darkest, brightest = lightness(window.low), lightness(window.high)
        self.middle = 0.5 * (darkest + brightest)
        self.gain = 2 / (brightest - darkest + 0.04)  # differences count relative to the local contrast
        sample, expected = window.samples[0, 0], history.sample(*window.in_history((0, 0), motion))
        self.surprise = valid * squash(self.gain * (lightness(sample) - lightness(expected)))
        self.error = [sample[c] - expected[c] for c in RGB]

        among_quads = [0.5 * w for w in self.was]
        before = old_guide.sample(*among_quads)
        self.uncovered = [
            2 * valid * squash(4 * (before[2] - surface.depth)),  # something nearer was here
            3 * valid * squash(apart(before, motion)),  # something that moved otherwise was here
        ]
        self.state = [2 * valid * s for s in state.sample(*among_quads)]

    def doubts(self, mean: Sequence[Value], gain: Value | None = None) -> list[Value]:
        """A change of colour; how far the history's `mean` is out of the samples' range; the blur; the split."""
        gain = gain or self.valid * self.gain * 0.5 / self.middle  # for differences taken before the square root
        error, low, high = self.error, self.window.low, self.window.high
        return [
            3 * squash(gain * (abs(error[0] - error[1]) + abs(error[2] - error[1]))),
            4 * squash(gain * total([abs(mean[c] - clamp(mean[c], low[c], high[c])) for c in RGB])),
            4 * (resampling_loss(self.guide[0])[0] + resampling_loss(self.guide[1])[0]) - 1,
            3 * squash(self.split),
        ]


def quad_in_picture(frame: Frame, x: Value, y: Value) -> list[Value]:
    """The trunk's grid is padded; quads beyond the picture repeat the last one."""
    return [minimum(q, floor((size - 1) / 2)) for q, size in zip((x, y), frame.output, strict=True)]


def input_stage(
    x: Value,
    y: Value,
    constants: Buffer,
    colour: Buffer,
    geometry: Buffer,
    history: Buffer,
    state: Buffer,
    old_guide: Buffer,
    features: Buffer,
    guide: Buffer,
) -> None:
    """Compares the new samples with the warped history. Writes the quad's features, and its guide: motion, log depth
    and trust in the history."""
    frame = Frame(constants)
    quad = quad_in_picture(frame, x, y)
    window = Window(frame, quad, colour)
    motion, depth, split = choose_motion(window, geometry)
    other, arrives = expected_surface(quad, depth, old_guide)
    missed = (1 - frame.reset) * arrives
    surface = Surface(
        [select(missed, other[a], motion[a]) for a in (0, 1)],
        mix(depth, other[2], 0.5 * missed),  # a surface that stays unseen sinks into the background
        maximum(split, 0.25 * missed * apart(other, motion)),
    )
    past = Comparison(window, surface, history, state, old_guide)
    guide.put(x, y, past.guide)

    shapes, changes, closeness, weights, olds = [], [], [], [], []
    for pixel in PIXELS:
        near, distance = window.nearest(pixel, window.samples)
        fetched = history.sample(past.was[0] + (pixel[0] - 0.5), past.was[1] + (pixel[1] - 0.5))
        old = [select(past.valid, fetched[c], near[c]) for c in RGB]
        olds.append(old)
        shapes.append(2 * squash(past.gain * (lightness(old) - past.middle)))
        changes.append(3 * squash(past.gain * (lightness(near) - lightness(old))))
        closeness.append(2 / (1 + 2 * distance) - 1)
        weights.append(3 * squash(4 * past.valid * fetched[3]) - 1)
    features.put_row(
        [
            *shapes,
            *changes,
            *closeness,
            *weights,
            4 * past.middle - 2,
            2 - 0.08 * past.gain,
            3 * past.surprise,
            4 * abs(past.surprise) - 1,
            *past.doubts([0.25 * total([old[c] for old in olds]) for c in RGB]),
            *past.uncovered,
            3 - 3 * past.trust - 2 * missed,
            4 * frame.step[0] - 2,
            *past.state,
        ]
    )


class Warped(NamedTuple):
    colour: Colour
    bilinear: list[Value]  # with the weight in its fourth channel
    peak: Value  # of its green, above its four neighbours


def warp(window: Window, history: Buffer, motion: Sequence[Value], sharpen: Sequence[Value]) -> list[Warped]:
    """The quad's history: bilinear reads, then a cross of five taps each way that undoes their blur and phase error.

    That is close to a six-tap filter, for 20 reads a quad.
    """
    was = [c + m for c, m in zip(window.centre, motion, strict=True)]
    cross = [(i, j) for j in range(-2, 4) for i in range(-2, 4) if i in (0, 1) or j in (0, 1)]
    reads = {(i, j): history.sample(*window.moved(was, (i - 0.5, j - 0.5))) for i, j in cross}
    filters = []
    for shift, strength, mirror in zip(motion, sharpen, window.mirror, strict=True):
        variance, skew = resampling_loss(shift)
        # Above a half it does more than undo the blur, which a creeping camera would repeat for hundreds of frames.
        undone = minimum(sigmoid(strength - 1), 0.5 + 2 * variance)
        second, third, fourth = undone * variance, 0.25 * skew * mirror, 0.95 * variance**2  # central differences
        inner = -second - 4 * fourth
        filters.append({-2: fourth + third, -1: inner - 2 * third, 1: inner + 2 * third, 2: fourth - third})
    own = 1 - total([weight for taps in filters for weight in taps.values()])
    result = []
    for i, j in PIXELS:
        terms = [(own, reads[i, j])]
        terms += [(w, reads[i + k, j]) for k, w in filters[0].items()]
        terms += [(w, reads[i, j + k]) for k, w in filters[1].items()]
        colour = [total([w * read[c] for w, read in terms]) for c in RGB]
        around = reads[i - 1, j], reads[i + 1, j], reads[i, j - 1], reads[i, j + 1]
        result.append(Warped(colour, reads[i, j], colour[1] - 0.25 * total([read[1] for read in around])))
    return result


def narrowness(control: Value) -> Value:
    """Along one axis, the square root of the filter's exponent at a distance of one render pixel."""
    return exp2(0.5 * clamp(control, -3, 1.5) + 1)


class Blended(NamedTuple):
    colour: Colour
    weight: Value  # that it has gathered
    keep: Value


class Blender:
    """Blends a pixel's warped history with filtered samples, then adds its nearest sample by weight."""

    def __init__(self, window: Window, warped: Sequence[Warped], trust: Value, controls: Blending) -> None:
        self.window, self.warped, self.trust, self.controls = window, warped, trust, controls
        self.decay, self.restrain = sigmoid(controls.decay + 3), sigmoid(controls.restrain - 2)
        self.prior = exp2(clamp(controls.prior + 1, -6, 5))
        self.contrast = luma(window.high) - luma(window.low) + 0.02
        # A sample may be overshot, by less than twice its linear value, and the history never. So whatever the
        # controls say, no value grows from frame to frame.
        old_peaks = [trust * maximum(*(w.bilinear[c] for w in warped)) for c in RGB]
        self.limit = [
            maximum(high * (1 + OVERSHOOT - OVERSHOOT * high), old)
            for high, old in zip(window.high, old_peaks, strict=True)
        ]
        # Beside a spark the samples' range is so wide that the least error in a correction would draw a black rim.
        valleys = [select(trust > 0, minimum(*(w.bilinear[c] for w in warped)), 1) for c in RGB]
        self.least = [minimum(window.low[c], valleys[c]) if controls.forgets else 0 for c in RGB]

    def detail(self, control: Value) -> Value:
        return self.trust * minimum(sigmoid(control), MOST_DETAIL if self.controls.forgets else 1)

    def blend(self, n: int, fresh: Colour, keep_control: Value) -> Blended:
        window, k, (old, bilinear, _) = self.window, self.controls, self.warped[n]
        held = [mix(old[c], clamp(old[c], window.low[c], window.high[c]), self.restrain) for c in RGB]
        near, distance = window.nearest(PIXELS[n], window.samples)
        gap = self.trust * abs(luma(near) - luma(old))
        mismatch = 4 * gap / (gap + self.contrast)
        keep = half(self.trust * sigmoid(minimum(keep_control + 3 + k.doubt * mismatch, k.most_keep)))
        gathered = MAX_WEIGHT * bilinear[3] * keep * self.decay
        added = exp2(minimum(k.gain + (k.outlier - 1) * mismatch + k.spread * distance, 3) - FALLOFF * distance)
        alpha = half(added / (gathered + added + self.prior))
        return Blended([mix(mix(fresh[c], held[c], keep), near[c], alpha) for c in RGB], half(gathered + added), keep)

    def shown(self, n: int, blended: Blended, correction: Value, crispness: Number) -> list[Number]:
        """In the history, the errors of these two changes would add up over the frames."""
        window, crisper = self.window, 0.25 * crispness * blended.keep * self.warped[n].peak
        changes = [0.125 * correction * (window.high[c] - window.low[c]) + crisper for c in RGB]
        return [*(clamp(blended.colour[c] + changes[c], self.least[c], self.limit[c]) for c in RGB), 1]

    def texel(self, colour: Colour, weight: Value) -> list[Value]:
        """As the history stores them."""
        values = *(clamp(colour[c], 0, self.limit[c]) for c in RGB), minimum(weight / MAX_WEIGHT, 1)
        return [quantise(value, 65535) for value in values]


def reconstruct(
    x: Value,
    y: Value,
    constants: Buffer,
    colour: Buffer,
    history: Buffer,
    guide: Buffer,
    head: Buffer,
    new_history: Buffer,
    new_state: Buffer,
    output: Buffer | None = None,
    compact: bool = False,
    most_keep: float = ANY_KEEP,
) -> None:
    """Filters the new samples and blends them in. The picture is the new history, or with the fine controls a separate
    `output`."""
    window = Window(Frame(constants), (x, y), colour)
    *motion, _, trust = guide.fetch(x, y)
    row = head.row()
    k = Controls(*row[: CONTROLS - STATE])
    state: list[Number] = [
        quantise(squash(s), COMPACT_STEPS if compact else 127) for s in row[CONTROLS - STATE : CONTROLS]
    ]
    new_state.put(x, y, [*state[:3], 0] if compact else state)

    warped = warp(window, history, motion, (k.sharpen, k.sharpen))
    blender = Blender(
        window, warped, trust, Blending(k.decay, k.gain, k.outlier, k.restrain, k.doubt, k.prior, most_keep)
    )
    # With detail at 1 the filter works on how the samples differ from the history, which then keeps its fine detail
    # through a change of lighting.
    detail = blender.detail(k.detail)
    expected = {tap: history.sample(*window.in_history(tap, motion)) for tap in TAPS}
    samples = {tap: [window.samples[tap][c] - detail * expected[tap][c] for c in RGB] for tap in TAPS}
    along_x, along_y = narrowness(k.width), narrowness(k.height)
    xx, yy, xy = along_x**2, along_y**2, 1.9 * squash(k.slant) * along_x * along_y
    for n, pixel in enumerate(PIXELS):
        weights = {}
        for i, j in TAPS:
            dx, dy = window.offsets[0][pixel[0]] + i, window.offsets[1][pixel[1]] + j
            weights[i, j] = exp2(-(xx * dx**2 + yy * dy**2 + xy * dx * dy))
        scale, old = 1 / total(list(weights.values())), warped[n].colour
        fresh = [scale * total([weights[tap] * samples[tap][c] for tap in TAPS]) + detail * old[c] for c in RGB]
        blended = blender.blend(n, fresh, k.keep + (row[CONTROLS + n] if output else 0))
        new_history.put(*window.place(n), blender.texel(blended.colour, blended.weight))
        if output:
            crispness = row[CONTROLS - 1] if compact else 0
            output.put(*window.place(n), blender.shown(n, blended, row[CONTROLS + len(PIXELS) + n], crispness))
