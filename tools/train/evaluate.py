"""Scores model files on the validation scenes, which training never sees, and prints Markdown tables.

Scores are PSNR in dB: of sRGB(x / (1 + x)) for HDR clips, of the values themselves for LDR ones.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import model_file
import torch
from clips import Batch, render_batch
from learner import decibels, play
from scenes import VALIDATION, VALIDATION_BY_KIND, Clip, Effect, Renderer
from torch import Tensor
from upscaler import Inputs, Memory, Network, judge

RATIOS = (1, 1.5, 2, 3)
FRAMES, SETTLING = 32, 3  # the first frames have next to no history and are not scored
LONG_RUN, PERIOD = 1000, 50
OWN_RATIO = {"F-NATIVE": 1, "F-3X": 3}  # at which a model makes the long runs; 2 for any other

Filter = Callable[[int, int, float], Tensor]


def catmull_rom(outputs: int, samples: int, jitter: float) -> Tensor:
    """[outputs, samples] weights along one axis, which take the jitter back out."""
    at = (torch.arange(outputs) + 0.5) * samples / outputs - 0.5 + jitter
    taps = at.floor().long()[:, None] + torch.arange(-1, 3)
    d = (taps - at[:, None]).abs()
    weights = torch.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2)
    return torch.zeros(outputs, samples).scatter_add_(1, taps.clamp(0, samples - 1), weights)


def linear(outputs: int, samples: int, _jitter: float) -> Tensor:
    """The weights of a plain stretch, which knows of no jitter."""
    at = ((torch.arange(outputs) + 0.5) * samples / outputs - 0.5).clamp(0, samples - 1)
    return (1 - (torch.arange(samples) - at[:, None]).abs()).clamp(min=0)


def bicubic(inputs: Inputs, weights: Filter = catmull_rom) -> Tensor:
    """The baseline, in working space."""
    pictures = []
    for constants, colour in zip(inputs.constants.flatten(1).tolist(), inputs.colour, strict=True):
        width, height, out_width, out_height = map(int, constants[:4])
        samples = colour[:height, :width].float()
        across = weights(out_width, width, constants[4]).to(samples.device)
        down = weights(out_height, height, constants[5]).to(samples.device)
        pictures.append(torch.einsum("yj,jic,xi->yxc", down, samples / (1 + constants[8] * samples), across))
    return torch.stack(pictures).clamp(0, 1)


def fresh_memory(batch: Batch) -> Memory:
    _, clips, height, width, _ = batch.reference.shape
    return Memory.empty(clips, (width, height), batch.reference.device)


def scores(network: Network, batch: Batch, memory: Memory) -> tuple[Tensor, Memory]:
    """[frames, clips, 2]: the PSNR of each frame, and that of its change from the one before."""
    means = []
    for _, latest, _, frame_means in play(network, batch, memory, torch.zeros_like(memory.history)):
        means.append(frame_means[:, 0:4:2])
        memory = latest
    return decibels(torch.stack(means)), memory


def baseline(batch: Batch, weights: Filter = catmull_rom) -> Tensor:
    """[clips]. Bicubic has no memory, so every fourth frame will do."""
    none = fresh_memory(batch).history
    frames = range(SETTLING, len(batch.reference), 4)
    means = [
        judge(batch.inputs(t), bicubic(batch.inputs(t), weights), batch.reference[t], none)[1][:, 0] for t in frames
    ]
    return decibels(torch.stack(means)).mean(0)


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def by_ratio(networks: Mapping[str, Network], renderer: Renderer, size: tuple[int, int]) -> None:
    hdr = torch.tensor([clip.hdr for clip in VALIDATION], device=renderer.device)
    each_scene = {}
    print_head("Ratio", "Clips", "Bicubic", *(f"{name} {score}" for name in networks for score in ("psnr", "tpsnr")))
    for ratio in RATIOS:
        batch = render_batch(renderer, [replace(clip, ratio=ratio) for clip in VALIDATION], 0, FRAMES, size)
        plain = baseline(batch)
        found = {name: scores(net, batch, fresh_memory(batch))[0][SETTLING:].mean(0) for name, net in networks.items()}
        for label, chosen in (("HDR", hdr), ("LDR", ~hdr), ("all", hdr | ~hdr)):
            cells = [value for result in found.values() for value in result[chosen].mean(0).tolist()]
            print_row(ratio, label, plain[chosen].mean().item(), *cells)
        if ratio == 2:
            each_scene = {"Bicubic": plain} | {name: result[:, 0] for name, result in found.items()}
    print_head("Scene, at 2x", *(str(clip.seed) for clip in VALIDATION))
    for name, result in each_scene.items():
        print_row(name, *result.tolist())


def by_kind(networks: Mapping[str, Network], renderer: Renderer, size: tuple[int, int]) -> None:
    print_head("Kind, at 2x", "Bicubic", *(f"{name} {score}" for name in networks for score in ("psnr", "tpsnr")))
    for kind, clips in VALIDATION_BY_KIND.items():
        batch = render_batch(renderer, clips, 0, FRAMES, size)
        found = [scores(net, batch, fresh_memory(batch))[0][SETTLING:].mean((0, 1)) for net in networks.values()]
        print_row(str(kind.name).lower(), baseline(batch).mean().item(), *torch.cat(found).tolist())


def useless_history(networks: Mapping[str, Network], renderer: Renderer, size: tuple[int, int]) -> None:
    """The mean over the scenes, and the worst one, of the PSNR above a bilinear stretch."""
    print_head("Fault, at 2x", *(f"{name} {score}" for name in networks for score in ("mean", "worst")))
    for fault, effects, scale in (
        ("No vectors", Effect.NONE, 0),
        ("Reversed vectors", Effect.NONE, -1),
        ("No jitter", Effect.UNJITTERED, 1),
    ):
        batch = render_batch(renderer, [replace(clip, effects=effects) for clip in VALIDATION], 0, FRAMES, size)
        batch.geometry[..., :2] *= scale
        plain = baseline(batch, linear)
        gains = [
            scores(net, batch, fresh_memory(batch))[0][SETTLING:, :, 0].mean(0) - plain for net in networks.values()
        ]
        print_row(fault, *(value.item() for gain in gains for value in (gain.mean(), gain.min())))


def long_run(
    networks: Mapping[str, Network], renderer: Renderer, clips: list[Clip], size: tuple[int, int]
) -> dict[str, Tensor]:
    """[2, clips]: the mean PSNR of the last period, with a history begun one period before it, and at the start."""
    memories: dict[tuple[str, bool], Memory] = {}
    results: dict[tuple[str, bool], Tensor] = {}
    for first in range(0, LONG_RUN, PERIOD):
        batch = render_batch(renderer, clips, first, PERIOD, size, samples=32 if first == LONG_RUN - PERIOD else 1)
        for is_old in (True, False) if first >= LONG_RUN - 2 * PERIOD else (True,):
            batch.constants[0, ..., 6] = first == (0 if is_old else LONG_RUN - 2 * PERIOD)
            for name, network in networks.items():
                key = name, is_old
                results[key], memories[key] = scores(network, batch, memories.get(key) or fresh_memory(batch))
    return {name: torch.stack([results[name, old][..., 0].mean(0) for old in (False, True)]) for name in networks}


def stability(networks: Mapping[str, Network], renderer: Renderer, size: tuple[int, int]) -> None:
    kinds = {
        "still": [replace(clip, still=True) for clip in VALIDATION],
        "creeping": [replace(clip, effects=Effect.CREEPING) for clip in VALIDATION],
        "looping": [replace(clip, loop=PERIOD) for clip in VALIDATION],
    }
    print_head("Model", "Ratio", "Scenes", "After 50 frames", "After 950", "Worst change", "Scenes below -0.2")
    for ratio in sorted({OWN_RATIO.get(name, 2) for name in networks}):
        clips = [replace(clip, ratio=ratio) for kind in kinds.values() for clip in kind]
        chosen = {name: network for name, network in networks.items() if OWN_RATIO.get(name, 2) == ratio}
        for name, periods in long_run(chosen, renderer, clips, size).items():
            for kind, (early, late) in zip(kinds, periods.chunk(len(kinds), 1), strict=True):
                change = late - early
                means = early.mean().item(), late.mean().item()
                print_row(name, ratio, kind, *means, change.min().item(), (change < -0.2).sum().item())


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", help=".d4rm files")
    parser.add_argument("--size", type=int, default=384, help="side of the output, a multiple of 96 (default: 384)")
    arguments = parser.parse_args()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    networks = {path.stem.upper(): model_file.load(path).to(device) for path in arguments.models}
    renderer = Renderer(device)
    by_ratio(networks, renderer, (arguments.size, arguments.size))
    for table in (by_kind, useless_history, stability):
        table(networks, renderer, (arguments.size * 2 // 3, arguments.size * 2 // 3))


if __name__ == "__main__":
    main()
