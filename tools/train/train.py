"""Trains presets on one stream of clips that it renders as it goes, and writes their model files.

The folder also gets checkpoints. Run the same command again to go on from them.
"""

from __future__ import annotations

import argparse
import io
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import model_file
import torch
from clips import SIZE, Feeder, Pool
from direct import Direct
from learner import Emphasis, Learner
from loop import Progress, fit
from networks import SecondLook, UNet
from table import table_network
from torch import nn
from transformer import Transformer

# Before version 3 lite is a layer table, and the others have older stages. In version 1 a U-Net has no second look.
CHECKPOINT_VERSION = 3
GROUPS = 4
ANY_RATIO = 0


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    ratios: tuple[float, ...]  # drawn with equal chances
    rate: float
    emphasis: Emphasis = field(default_factory=Emphasis)


USUAL_RATIOS = 1.3, 1.5, 1.724, 2, 2, 2, 2, 2, 2.3, 3, ANY_RATIO
RECIPES = {
    "E": Recipe(UNet, USUAL_RATIOS, 3e-3),
    # Each F also serves the ratios up to or down to 2, and a game may lower the render size of a native one.
    "F-native": Recipe(UNet, (1, 1, 1, 1, 1, 1, 1.5, 2), 1e-3),
    "F-3x": Recipe(UNet, (3, 3, 3, 3, 3, 3, 2.3, 2), 1e-3),
    "M": Recipe(Transformer, USUAL_RATIOS, 3e-3),
    "lite": Recipe(Direct, USUAL_RATIOS, 6e-3, Emphasis(flicker=0.75, perception=0.8)),
    "table": Recipe(table_network, USUAL_RATIOS, 6e-3),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("presets", choices=RECIPES, nargs="+", help="the first one's ratios serve all")
    parser.add_argument("folder", type=Path, help="gets PRESET.d4rm and PRESET.pt")
    parser.add_argument("--seconds", type=float, default=400, help="length of the whole training")
    parser.add_argument("--steps", type=int, default=0, help="length in steps instead, for a repeatable training")
    parser.add_argument("--stop-after", type=float, default=560, help="seconds after which this run saves and ends")
    parser.add_argument("--start", type=Path, action="append", help="a model file to begin from; once for each preset")
    parser.add_argument("--rate", type=float, action="append", help="peak learning rate; once for each preset")
    parser.add_argument("--perception", type=float, default=1, help="scales the loss's terms for colour and structure")
    parser.add_argument("--ratios", type=float, nargs="+", help="instead of the preset's; 0 is any from 1 to 3")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batch", type=int, default=16, help="clips in a step")
    parser.add_argument("--size", type=int, default=SIZE, help="side of a clip in output pixels, a multiple of 32")
    parser.add_argument("--pool", type=int, default=800, help="clips kept on the GPU, about 35 MB each")
    parser.add_argument("--renew-every", type=int, default=10, help="steps between renders of four new clips")
    arguments = parser.parse_args()
    for name in ("start", "rate"):
        if len(getattr(arguments, name) or arguments.presets) != len(arguments.presets):
            parser.error(f"--{name} must be given once for each preset")
    return arguments


def write(path: Path, content: bytes) -> None:
    """Leaves the old file whole if the run is killed."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)


def read_checkpoint(path: Path, device: torch.device) -> dict[str, Any] | None:
    saved = torch.load(path, map_location=device, weights_only=True) if path.exists() else None
    if saved and saved["version"] > CHECKPOINT_VERSION:
        raise SystemExit(f"{path}: checkpoint version {saved['version']} is newer than {CHECKPOINT_VERSION}")
    return saved


def make_learner(arguments: argparse.Namespace, number: int, feeder: Feeder, saved: dict[str, Any] | None) -> Learner:
    recipe = RECIPES[arguments.presets[number]]
    network = model_file.load(arguments.start[number]) if arguments.start else recipe.network()
    if saved:
        if isinstance(network, Direct) and saved.get("stages") != model_file.DIRECT_STAGES:
            network = table_network()
        model_file.set_stages(network, saved.get("stages"))
    if isinstance(network, UNet):
        network.look = network.look or SecondLook()
    rate = arguments.rate[number] if arguments.rate else recipe.rate
    emphasis = recipe.emphasis._replace(perception=arguments.perception * recipe.emphasis.perception)
    learner = Learner(network, feeder.batch, GROUPS, rate, emphasis)
    if saved:
        # The second look's weights are the last, and where a checkpoint lacks them they begin as in a new training.
        state = learner.optimiser.state_dict()
        for name, tensor in saved["optimiser"].items():
            state[name].view(-1)[: tensor.numel() if saved["version"] == 1 else None] = tensor.view(-1)
    return learner


def save(stem: Path, learner: Learner, progress: Progress) -> None:
    optimiser = learner.optimiser
    learner.network.load_state_dict(optimiser.split(optimiser.weights))
    write(stem.with_suffix(".d4rm"), model_file.encode(learner.network))
    state = {k: v.bfloat16() if k in ("mean", "square") else v for k, v in optimiser.state_dict().items()}
    buffer = io.BytesIO()
    stages = model_file.stages_of(learner.network)
    torch.save(
        {"version": CHECKPOINT_VERSION, "stages": stages, "progress": asdict(progress), "optimiser": state}, buffer
    )
    write(stem.with_suffix(".pt"), buffer.getvalue())


def main() -> None:
    began, arguments = time.monotonic(), parse()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(arguments.seed)
    names = [preset.lower() for preset in arguments.presets]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    saved = [read_checkpoint(arguments.folder / f"{name}.pt", device) for name in names]
    progress = Progress(**saved[0]["progress"]) if saved[0] else Progress(arguments.seconds, arguments.steps)

    seed = arguments.seed + (progress.steps << 20)  # a resumed run sees new clips
    ratios = arguments.ratios or RECIPES[arguments.presets[0]].ratios
    pool = Pool(device, ratios, arguments.pool, seed, arguments.size)
    while len(pool.clips) < min(arguments.pool, GROUPS * arguments.batch):
        pool.renew()
    feeder = Feeder(pool, arguments.batch, GROUPS, seed)
    learners = {name: make_learner(arguments, i, feeder, saved[i]) for i, name in enumerate(names)}

    def save_all() -> None:
        for name, learner in learners.items():
            save(arguments.folder / name, learner, progress)

    fit(learners, feeder, progress, began + arguments.stop_after, arguments.renew_every, save_all)
    ending = "finished" if progress.done() >= 1 else "stopped; run again to go on"
    print(f"{progress.steps} steps in {progress.seconds:.0f} s, {pool.rendered} clips rendered in this run: {ending}")


if __name__ == "__main__":
    main()
