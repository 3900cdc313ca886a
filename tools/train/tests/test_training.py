"""Feeding, learning, resuming and the model file, on tiny clips on the CPU."""

import functools
import random
import sys
from pathlib import Path

import clips
import lights_out
import model_file
import pytest
import torch
import train
from direct import Direct
from evaluate import bicubic
from learner import Emphasis, Learner, limited
from networks import UNet
from optimiser import Optimiser
from scenes import Renderer
from table import table_network
from transformer import Transformer, mirror
from upscaler import judge

MODELS = Path(__file__).parents[3] / "engine" / "models"
SIDE = 32
small_renderer = functools.cache(lambda device: Renderer(device, variants=2, photos=False))


@pytest.fixture(autouse=True)
def quick_renderer(monkeypatch):
    monkeypatch.setattr(clips, "Renderer", small_renderer)


@pytest.fixture
def feeder():
    pool = clips.Pool(torch.device("cpu"), [2], 1, seed=3, size=SIDE)
    pool.renew()
    return clips.Feeder(pool, 1, 1, seed=0)


def test_augmentation_turns_samples_jitter_and_reference_together(feeder):
    feeder.fill(0)
    playback, errors = feeder.groups[0][0], []
    for turn in range(8):
        playback.frame, playback.turn, playback.order, playback.exposure = 0, turn, (0b100100, 0b001001)[turn % 2], 1
        feeder.fill(0)
        inputs = feeder.batch.inputs(5)
        picture = bicubic(inputs)
        errors.append(judge(inputs, picture, feeder.batch.reference[5], picture)[1][0, 0].item())
    assert errors[0] > 1e-5
    assert errors == pytest.approx([errors[0]] * 8, rel=1e-3)


@pytest.mark.parametrize("network", [functools.partial(UNet, levels=2), table_network, Direct])
def test_steps_on_one_batch_lower_its_error(feeder, network):
    torch.manual_seed(0)
    feeder.fill(0)
    learner, scores = Learner(network(), feeder.batch, 1, 1e-2, Emphasis()), []
    for _ in range(8):
        learner.psnr.zero_()
        learner.step(0, 1.0)
        scores.append(100 * learner.psnr.item())
    assert scores[-1] > scores[0] + 0.1


@pytest.mark.parametrize("still", [0, 1])
def test_only_an_old_still_history_carries_its_gradient_to_the_next_step(feeder, still):
    torch.manual_seed(0)
    feeder.fill(0)
    feeder.batch.constants[..., 6], feeder.batch.constants[..., 10] = 0, still
    learner = Learner(table_network(), feeder.batch, 1, 0, Emphasis())
    learner.step(0, 1.0)
    assert learner.waiting[0][-1].any() == still


def test_a_carried_gradient_cannot_grow_without_bound():
    future = torch.tensor([1e-6, 1e3, 1e9]).view(3, 1, 1, 1).expand(3, SIDE, SIDE, 4)
    small, large, huge = limited(future, torch.full((3,), 1e-3))
    assert torch.equal(small, future[0])
    assert torch.allclose(large, huge, rtol=1e-4) and large.max() < 1  # a norm of floats rounds by 3e-5


def test_a_matrix_whose_step_diverges_keeps_its_weights(monkeypatch):
    monkeypatch.setattr("optimiser.NEWTON_SCHULZ", (9.0, 9.0, 9.0))
    optimiser = Optimiser(Direct())
    before = optimiser.weights.clone()
    optimiser.rate.fill_(1e-3)
    optimiser.step(torch.randn_like(before))
    assert torch.allclose(optimiser.weights, before, atol=3e-3)
    assert not torch.equal(optimiser.weights, before)


def test_training_is_seeded_and_resumes(tmp_path, monkeypatch, capsys):
    def run(folder, *more):
        small = ["--steps", "2", "--batch", "1", "--size", str(SIDE), "--pool", "1", "--renew-every", "9"]
        monkeypatch.setattr(sys, "argv", ["train.py", "E", str(tmp_path / folder), *small, *more])
        train.main()
        return (tmp_path / folder / "e.d4rm").read_bytes(), capsys.readouterr().out

    untrained, said = run("stopped", "--stop-after", "0")
    assert "0 steps" in said
    assert run("again", "--stop-after", "0")[0] == untrained
    trained, said = run("stopped")
    assert "2 steps" in said
    assert trained != untrained
    assert run("stopped")[0] == trained  # a finished training is loaded and left as it is


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.d4rm")), ids=lambda path: path.name)
def test_shipped_models_survive_a_round_trip(path):
    assert model_file.encode(model_file.load(path)) == path.read_bytes()


@pytest.mark.parametrize("network", [UNet, Transformer])
def test_a_damaged_model_is_refused(tmp_path, network):
    path = tmp_path / "cut.d4rm"
    path.write_bytes(model_file.encode(network())[:-16])
    with pytest.raises(ValueError, match="checksum"):
        model_file.load(path)


def test_borders_mirror_without_repeating_the_edge():
    assert mirror(torch.arange(4).expand(1, 4, 4)[..., None], 2)[0, 0, :, 0].tolist() == [2, 1, 0, 1, 2, 3, 2, 1]


def test_a_checkpoint_of_version_1_goes_on_with_all_its_weights(tmp_path, monkeypatch):
    old = UNet(second_look=False)
    state = Optimiser(old).state_dict()
    state["steps"].fill_(7)
    progress = {"total_seconds": 1.0, "total_steps": 9, "seconds": 0.5, "steps": 7}
    torch.save({"version": 1, "progress": progress, "optimiser": state}, tmp_path / "e.pt")
    small = ["--batch", "1", "--size", str(SIDE), "--pool", "1", "--stop-after", "0"]
    monkeypatch.setattr(sys, "argv", ["train.py", "E", str(tmp_path), *small])
    train.main()
    saved, features = torch.load(tmp_path / "e.pt"), torch.randn(1, 32, 32, 128)
    assert (saved["version"], saved["progress"]["steps"], saved["optimiser"]["steps"]) == (3, 7, 7)
    assert torch.equal(saved["optimiser"]["weights"][: len(state["weights"])], state["weights"])
    controls = model_file.load(tmp_path / "e.d4rm")(features).unflatten(3, (4, -1))
    assert torch.allclose(controls[..., :16].flatten(3), old(features), atol=0.02)
    assert not controls[..., 16:].any()
    assert not model_file.load(tmp_path / "e.d4rm").compact


def test_a_released_checkpoint_of_lite_goes_on_as_a_layer_table(tmp_path, monkeypatch):
    state = Optimiser(table_network()).state_dict()
    progress = {"total_seconds": 1.0, "total_steps": 9, "seconds": 0.5, "steps": 7}
    torch.save({"version": 1, "progress": progress, "optimiser": state}, tmp_path / "lite.pt")
    small = ["--batch", "1", "--size", str(SIDE), "--pool", "1", "--stop-after", "0"]
    monkeypatch.setattr(sys, "argv", ["train.py", "lite", str(tmp_path), *small])
    for _ in range(2):
        train.main()
        assert torch.equal(torch.load(tmp_path / "lite.pt")["optimiser"]["weights"], state["weights"])
    assert model_file.stages_of(model_file.load(tmp_path / "lite.d4rm")) == model_file.TABLE_STAGES


def test_a_creeping_clip_plays_to_its_end_without_turning_back(monkeypatch):
    monkeypatch.setattr(clips, "CREEPING_LENGTH", 2 * clips.LENGTH)
    monkeypatch.setattr(clips, "RENDERED_TOGETHER", 1)
    pool = clips.Pool(torch.device("cpu"), [2], clips.CREEPING_EVERY, seed=3, size=SIDE)
    pool.renew()
    feeder, stored, played = clips.Feeder(pool, 1, 1, seed=0), pool.creeping[0], []
    feeder.groups[0][0] = playback = clips.Playback(stored, 2, feeder.random)
    playback.turn, playback.order = 0, 0b100100
    while playback.frame < playback.length:
        feeder.fill(0)
        played.append(feeder.batch.reference[:, 0].clone())
    assert not stored.clip.loop and not stored.tensors[3][1:, 4].any()  # nor is there a reset
    assert torch.equal(torch.cat(played), stored.tensors[2]) and len(stored.tensors[2]) == 96
    assert feeder.batch.constants[..., 10].all()


def test_a_clip_without_depth_has_dilated_vectors(feeder):
    feeder.fill(0)
    playback, found = feeder.groups[0][0], []
    for playback.lacks_depth in (False, True):
        playback.frame = 0
        feeder.fill(0)
        found.append(feeder.batch.geometry[5, 0, :16, :16].clone())
    nearest = found[0][4:7, 4:7].flatten(0, 1)
    assert not found[1][..., 2].any() and feeder.batch.constants[..., 11].all()
    assert found[1][5, 5, :2].tolist() in nearest[nearest[:, 2] == nearest[:, 2].max(), :2].tolist()


def test_options_may_come_before_the_preset_and_once_for_each(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train.py", "--start", "e.d4rm", "--rate", "0.5", "E", "out"])
    one = train.parse()
    assert (one.presets, one.folder, one.start, one.rate) == (["E"], Path("out"), [Path("e.d4rm")], [0.5])
    monkeypatch.setattr(sys, "argv", ["train.py", "E", "lite", "out", "--rate", "0.5", "--rate", "0.25"])
    assert train.parse().rate == [0.5, 0.25]


def test_a_few_steps_on_strips_lessen_their_afterglow():
    def glow():
        torch.manual_seed(1)
        with torch.no_grad():
            return lights_out.afterglow(network, random.Random(1)).item()

    torch.manual_seed(0)
    network = Direct()
    before = glow()
    lights_out.teach(network, torch.randn(2, 8, 8, 112), 8, random.Random(0))
    assert glow() < before - 0.01
