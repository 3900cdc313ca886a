"""The traced stages: their gradients, and what they must do whatever the network says."""

import pytest
import torch
from direct import Direct
from networks import UNet, as_bytes
from stages import CONTROLS, FINE_CONTROLS
from table import table_network
from upscaler import CONSTANTS, Inputs, Memory, judge, upscale

SIDE = 40


def frame(colour, reset=False, motion=0.0, jitter=(0.2, -0.3)):
    constants = torch.zeros(1, 1, 1, CONSTANTS)
    constants[..., :9] = torch.tensor([SIDE // 2, SIDE // 2, SIDE, SIDE, *jitter, reset, 1, 1])
    geometry = torch.zeros_like(colour)
    geometry[..., :2], geometry[..., 2] = motion, -10
    return Inputs(constants, colour.half(), geometry.half())


def random_colour():
    return torch.rand(1, SIDE, SIDE, 4) * torch.tensor([1, 1, 1, 0])


def random_memory():
    return Memory(*(0.5 * torch.rand_like(tensor) for tensor in Memory.empty(1, (SIDE, SIDE), torch.device("cpu"))))


def fixed(controls):
    return lambda features: controls.expand(*features.shape[:3], -1)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("count", [CONTROLS, FINE_CONTROLS])
def test_gradients_match_finite_differences(count):
    inputs, memory, reference = frame(random_colour(), motion=0.3), random_memory(), random_colour().half()
    mixer = 0.05 * torch.randn(128, 4 * count)

    def loss(history, bias):
        output, after = upscale(lambda features: features @ mixer + bias, inputs, memory._replace(history=history))
        return judge(inputs, output, reference, torch.zeros_like(output))[1][0, 0] + after.history[..., 3].mean()

    point = [memory.history.clone().requires_grad_(), torch.zeros(4 * count, requires_grad=True)]
    for index, (gradient, size) in enumerate(zip(torch.autograd.grad(loss(*point), point), (1e-3, 2e-2), strict=True)):
        step = size * gradient.sign()
        with torch.no_grad():
            ends = [loss(*(p + sign * step if i == index else p for i, p in enumerate(point))) for sign in (1, -1)]
        assert (ends[0] - ends[1]).item() == pytest.approx(2 * (gradient * step).sum().item(), rel=0.03)


def test_bytes_keep_three_mantissa_bits_and_round_ties_up():
    assert as_bytes(torch.tensor([0, 1.06, 1.0625, 0.3, 1e6])).tolist() == pytest.approx([0, 1, 1.125, 0.3125, 61440])


@pytest.mark.parametrize("make", [lambda: UNet(levels=2), table_network, Direct])
@torch.no_grad()
def test_a_reset_forgets_the_memory(make):
    inputs, network = frame(random_colour(), reset=True), make()
    first, second = (upscale(network, inputs, random_memory())[0] for _ in range(2))
    assert torch.equal(first, second)


@torch.no_grad()
def test_a_flat_colour_stays_flat_under_any_controls():
    colour = torch.tensor([0.25, 1, 3, 0]).expand(1, SIDE, SIDE, 4)
    memory = random_memory()
    for number in range(4):
        output, memory = upscale(fixed(3 * torch.randn(4 * CONTROLS)), frame(colour, number == 0, 0.3), memory)
        assert torch.allclose(output[..., :3], torch.tensor([0.2, 0.5, 0.75]), atol=2e-4)


@torch.no_grad()
def test_lite_treats_a_mirrored_frame_alike():
    network, memory, colour = Direct(), random_memory(), random_colour()[:, : SIDE // 2, : SIDE // 2]
    network.head.weight *= 10
    plain = upscale(network, frame(colour), memory)[0]
    mirrored = upscale(network, frame(colour.flip(2), jitter=(-0.2, -0.3)), Memory(*(m.flip(2) for m in memory)))[0]
    assert torch.allclose(mirrored.flip(2), plain, atol=2e-3)
    assert not torch.allclose(mirrored, plain, atol=0.05)


@torch.no_grad()
def test_a_wire_that_the_samples_miss_keeps_its_motion():
    seen, missed = frame(random_colour(), reset=True, jitter=(0, 0)), frame(random_colour(), jitter=(0, 0))
    seen.geometry[0, 10, :, 1:3] = torch.tensor([-1.0, -4.0])  # one sample thick, near, moving down one quad a frame
    network = fixed(torch.zeros(4 * CONTROLS))
    guide = upscale(network, missed, upscale(network, seen, random_memory())[1])[1].guide
    assert guide[0, 8:13, 5, 1].tolist() == [0, 0, -2, -2, 0]
    assert guide[0, 11, 5, 2] == -7  # halfway to the background


@pytest.mark.parametrize("count", [CONTROLS, FINE_CONTROLS])
@torch.no_grad()
def test_no_controls_make_a_value_grow(count):
    memory = Memory.empty(1, (SIDE, SIDE), torch.device("cpu"))
    for number in range(120):
        if number % 30 == 0:
            controls, motion = 8 * torch.randn(4 * count), torch.rand(()).item()
        colour = 50 * random_colour() ** 8
        output, memory = upscale(fixed(controls), frame(colour, number == 0, motion), memory)
        assert max(output[..., :3].max(), memory.history[..., :3].max()) < 100 / 101


@torch.no_grad()
def test_the_structural_term_prefers_a_noisy_edge_to_a_smear():
    inputs = frame(random_colour())
    reference = torch.full((1, SIDE, SIDE, 4), 0.3)
    reference[:, :, ::2] = 0.34
    smear, noisy = torch.full_like(reference, 0.32), reference + 0.02 * torch.randn_like(reference).sign()
    smeared, kept = (judge(inputs, picture, reference.half(), picture)[1][0] for picture in (smear, noisy))
    assert smeared[0] == pytest.approx(kept[0], rel=0.1)
    assert kept[5] < 0.6 * smeared[5]
