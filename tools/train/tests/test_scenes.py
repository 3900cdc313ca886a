"""The clip renderer keeps the conventions that the trainer relies on."""

from dataclasses import astuple

import pytest
import torch
from scenes import FIRST_TRAINING_SEED, MODERN, VALIDATION, Clip, Effect, Renderer
from torch.nn.functional import grid_sample

SIZE = (64, 48)
SEEDS = range(12)


@pytest.fixture(scope="module")
def renderer():
    return Renderer("cpu", variants=1, photos=False)


def fetch(image, x, y):
    """Samples [B, H, W, C] at positions [B, h, w] in pixels."""
    grid = torch.stack([2 * x / image.shape[2] - 1, 2 * y / image.shape[1] - 1], -1)
    planes = image.float().permute(0, 3, 1, 2)
    return grid_sample(planes, grid, padding_mode="border", align_corners=False).permute(0, 2, 3, 1)


def sample_positions(frames, t, jitter_sign=(1, 1)):
    """Where frame t's inputs lie, in render pixels."""
    height, width = frames.colour.shape[2:4]
    jitter = (frames.info[:, t, 2:4] * torch.tensor(jitter_sign))[..., None, None]
    return torch.broadcast_tensors(
        torch.arange(width) + 0.5 - jitter[:, 0], torch.arange(height)[:, None] + 0.5 - jitter[:, 1]
    )


def tone_mapped(colour):
    return colour[..., :3].float() / (1 + colour[..., :3].float())


def warp_error(frames, scale, ratio):
    """For each clip, how far frame 0 moved by frame 1's motion times `scale` is from frame 1."""
    x, y = sample_positions(frames, 1)
    motion = frames.geometry[:, 1, ..., :2].float() * torch.tensor(scale)
    now = fetch(frames.reference[:, 1], x * ratio, y * ratio)
    before = fetch(frames.reference[:, 0], (x + motion[..., 0]) * ratio, (y + motion[..., 1]) * ratio)
    return (now - before)[:, 4:-4, 4:-4].abs().mean((1, 2, 3))


@pytest.mark.parametrize(("first", "loop"), [(3, 0), (1000, 0), (23, 24)])
def test_motion_leads_to_the_previous_frame(renderer, first, loop):
    frames = renderer.render([Clip(seed, 2, loop=loop) for seed in SEEDS], first, 2, SIZE, (32, 24), samples=8)
    exact = warp_error(frames, (1, 1), 2).mean()
    # Smoke, shadows and uncovered areas do not follow the motion, which leaves a floor.
    assert exact < 0.7 * warp_error(frames, (0, 0), 2).mean()
    for scale in ((0.8, 1), (1.25, 1), (1, 0.7), (1, 1.4)):
        assert exact < warp_error(frames, scale, 2).mean()


def test_the_picture_shifts_by_plus_jitter(renderer):
    frames = renderer.render([Clip(seed, 2, still=True) for seed in SEEDS], 0, 3, SIZE, (32, 24), samples=5)

    def error(sign):
        total = 0
        for t in range(3):
            x, y = sample_positions(frames, t, sign)
            expected = fetch(frames.reference[:, t], 2 * x, 2 * y)[..., :3]
            total += (expected - tone_mapped(frames.colour[:, t])).abs().mean()
        return total

    assert frames.info[..., 2:4].abs().max() <= 0.5
    assert all(error((1, 1)) < 0.8 * error(sign) for sign in ((-1, 1), (1, -1), (0, 0)))


@pytest.mark.parametrize("hdr", [True, False])
def test_inputs_converge_to_the_reference(renderer, hdr):
    clips = [Clip(seed, 1, hdr=hdr, still=True) for seed in SEEDS[:6]]
    colour = renderer.render(clips, 0, 32, (32, 32), (32, 32), samples=1).colour
    inputs = tone_mapped(colour) if hdr else colour[..., :3].float()
    reference = renderer.render(clips, 0, 1, (32, 32), (32, 32), samples=64).reference[:, 0, ..., :3].float()
    error = inputs.mean(1) - reference
    assert error.square().mean() < 0.15 * (inputs[:, 0] - reference).square().mean()
    assert error.mean((1, 2)).abs().max() < 0.003


def test_a_frame_depends_on_its_clip_and_number_alone(renderer):
    clips = [Clip(FIRST_TRAINING_SEED + 1, 1.5), Clip(2**31 + 5, 3, hdr=False)]
    together = renderer.render(clips, 4, 3, SIZE, SIZE, samples=2)
    alone = renderer.render(clips[1:], 6, 1, SIZE, SIZE, samples=2)
    for whole, part in zip(astuple(together), astuple(alone), strict=True):
        assert torch.equal(whole[1, 2], part[0, 0])
    assert not torch.equal(together.reference[0], together.reference[1])


def test_loops_repeat_and_stills_stand(renderer):
    def render(first, **options):
        return renderer.render([Clip(seed, 2, **options) for seed in SEEDS], first, 1, SIZE, (32, 24), samples=1)

    assert torch.equal(render(3, loop=20).reference, render(1003, loop=20).reference)
    assert not torch.equal(render(3, loop=20).reference, render(4, loop=20).reference)
    still = render(500, still=True)
    assert torch.equal(render(0, still=True).reference, still.reference)
    assert still.geometry[..., :2].abs().max() < 1e-3


def test_every_value_is_in_range(renderer):
    clips = [Clip(FIRST_TRAINING_SEED + i, 1 + i % 9 / 4, hdr=i % 3 > 0) for i in range(90)]
    frames = renderer.render(clips, 777, 1, (37, 29), (40, 32), samples=1)
    assert all(tensor.isfinite().all() for tensor in astuple(frames))
    assert frames.colour.min() >= 0 and frames.colour[::3].max() <= 1 < frames.colour.max()
    assert frames.reference.min() >= 0 and frames.reference.max() <= 1
    assert frames.geometry[..., 2].min() == -24 and frames.geometry[..., 2].max() <= 0
    assert 0 < frames.colour[..., 3].max() <= 1
    for clip, info, geometry in zip(clips, frames.info[:, 0], frames.geometry[:, 0], strict=True):
        width, height = clip.render_size((37, 29))
        assert info[:2].tolist() == [width, height]
        assert not geometry[height:].any() and not geometry[:, width:].any()


def test_validation_clips_are_reserved_and_reset_once(renderer):
    assert all(0 <= clip.seed < FIRST_TRAINING_SEED for clip in VALIDATION)
    resets = renderer.render(VALIDATION[:2], 0, 48, (8, 8), (8, 8), samples=1).info[..., 4]
    assert resets[:, 0].all() and not resets[:, 1:].any()


def test_a_render_size_beyond_the_capacity_is_refused(renderer):
    with pytest.raises(ValueError, match="64x48, outside 32x24"):
        renderer.render([Clip(0, 1)], 0, 1, SIZE, (32, 24))


def test_training_clips_have_a_few_later_resets(renderer):
    clips = [Clip(FIRST_TRAINING_SEED + i, 1) for i in range(16)]
    resets = renderer.render(clips, 0, 48, (8, 8), (8, 8), samples=1).info[..., 4]
    assert resets[:, 0].all() and 0 < resets[:, 1:].sum() < 8


@pytest.mark.parametrize("effect", MODERN)
def test_each_effect_shows_and_its_noise_averages_to_the_reference(renderer, effect):
    def render(effects, frames, samples):
        clips = [Clip(seed, 1, hdr=True, still=True, effects=effects) for seed in SEEDS[:6]]
        return renderer.render(clips, 0, frames, (32, 32), (32, 32), samples)

    inputs = render(effect, 16, 1).colour[..., :3].float()
    assert (inputs[:, :1] - render(Effect.NONE, 1, 1).colour[..., :3]).abs().mean() > 1e-3
    reference = render(effect, 1, 16).reference[:, 0, ..., :3].float()
    assert (tone_mapped(inputs).mean(1) - reference).mean().abs() < 0.01


def test_a_camera_can_creep_or_lack_jitter(renderer):
    clips = [Clip(seed, 1, effects=Effect.CREEPING | Effect.UNJITTERED) for seed in SEEDS]
    frames = renderer.render(clips, 500, 1, SIZE, SIZE, samples=1)
    speeds = frames.geometry[..., :2].float().norm(dim=-1).flatten(1).amax(1)  # what the camera follows is at rest
    assert speeds.min() > 0.002 and speeds.max() < 0.2
    assert not frames.info[..., 2:4].any()
