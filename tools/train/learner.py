"""One network being trained: its step, captured as a CUDA graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

import torch
from clips import Batch
from optimiser import Optimiser
from torch import Tensor, nn
from upscaler import Memory, Network, judge, upscale

# Below this mean squared error (35 dB) a picture counts for less, or clean clips would take all of the gradient.
ERROR_FLOOR = 3e-4
AGED_ERROR_FLOOR = 3e-5  # a history that has settled is clean, and its slow drift would not count at all
# A still history settles over hundreds of frames, and a step sees twelve. But its future resembles its past, so the
# gradient that one step finds for its first history stands in for what the next step's last history will cause.
FUTURE_SHARE = 0.9
# Where a history amplifies its errors, that gradient grows from step to step. So it is held
# to this many times the gradient of one frame's squared error, which a sound one hardly reaches.
FUTURE_LIMIT = 40
ABSOLUTE_WEIGHT = 2.0  # faint, wide errors such as trails hardly show in squares
PERCEPTUAL_WEIGHTS = 1.0, 0.4  # of the logarithms of `judge`'s terms for colour and structure


class Emphasis(NamedTuple):
    """What the loss counts beside each frame's error, which has a weight of 1."""

    flicker: float = 0.5
    perception: float = 1.0


def objective(means: Tensor, aged: Tensor, emphasis: Emphasis) -> Tensor:
    """From [..., 6] means of `judge`, and [..., 1] flags of the frames whose history is older than a clip."""
    floor = torch.where(aged > 0, AGED_ERROR_FLOOR, ERROR_FLOOR)
    squared, absolute = (means[..., 0:4:2] + floor).log(), ABSOLUTE_WEIGHT * means[..., 1:4:2]
    both = (squared + absolute).reshape(-1, 2).mean(0)
    seen = (means[..., 4:] + floor.sqrt()).log().reshape(-1, 2).mean(0)
    perceived = PERCEPTUAL_WEIGHTS[0] * seen[0] + PERCEPTUAL_WEIGHTS[1] * seen[1]
    return both[0] + emphasis.flicker * both[1] + emphasis.perception * perceived


def decibels(squared: Tensor) -> Tensor:
    return -10 * (squared + 1e-10).log10()


def limited(future: Tensor, squared: Tensor) -> Tensor:
    """`future` is the gradient of each clip's history, and `squared` the clips' mean squared errors."""
    clips, height, width, _ = future.shape
    limit = FUTURE_LIMIT / clips * (3 * height * width * (squared + AGED_ERROR_FLOOR)).rsqrt()
    share: Tensor = (limit / future.flatten(1).norm(dim=1)).clamp(max=1)
    return future * share.view(-1, 1, 1, 1)


def play(
    network: Network, batch: Batch, memory: Memory, error: Tensor, weights: dict[str, Tensor] | None = None
) -> Iterator[tuple[Tensor, Memory, Tensor, Tensor]]:
    """For each frame: the output, the memory, the error image and its means."""
    for frame, reference in enumerate(batch.reference):
        output, memory = upscale(network, batch.inputs(frame), memory, weights)
        error, means = judge(batch.inputs(frame), output, reference, error)
        yield output, memory, error, means


class Learner:
    def __init__(self, network: nn.Module, batch: Batch, groups: int, rate: float, emphasis: Emphasis) -> None:
        device = batch.colour.device
        self.network, self.batch = network.to(device), batch
        self.peak_rate, self.emphasis = rate, emphasis
        self.optimiser = Optimiser(self.network)
        _, clips, height, width, _ = batch.reference.shape
        empty = Memory.empty(clips, (width, height), device)
        # The memory, the error image, and the gradient for a still history.
        self.carried = [*empty, torch.zeros_like(empty.history), torch.zeros_like(empty.history)]
        self.waiting = [[tensor.clone() for tensor in self.carried] for _ in range(groups)]
        self.psnr = torch.zeros((), device=device)
        self.stream = torch.cuda.Stream() if device.type == "cuda" else None  # type: ignore[no-untyped-call]
        self.run: Callable[[], None] = self._step

    def _step(self) -> None:
        master = self.optimiser.weights
        weights = master.to(torch.bfloat16 if master.is_cuda else master.dtype, copy=True).requires_grad_()
        # Each tensor gets its own storage: cuDNN and cuBLAS want an alignment that views of a flat one lack.
        tensors = {name: view.clone() for name, view in self.optimiser.split(weights).items()}
        history, state, guide, error, future = self.carried
        history = history.clone().requires_grad_()
        frames = list(play(self.network, self.batch, Memory(history, state, guide), error, tensors))
        means = torch.stack([frame[3] for frame in frames])
        _, memory, error, _ = frames[-1]
        aged, still = self.batch.constants[:, :, 0, :, 9], self.batch.constants[0, ..., 10:11]
        loss = objective(means, aged, self.emphasis) + (FUTURE_SHARE * still * future * memory.history).sum()
        gradient, future = torch.autograd.grad(loss, (weights, history))
        self.optimiser.step(gradient)
        with torch.no_grad():
            future = limited(future, means[-1, :, 0])
            for kept, new in zip(self.carried, (*memory, error, still * future), strict=True):
                kept.copy_(new.nan_to_num(0, 0, 0))
            self.psnr.lerp_(decibels(means[..., 0]).mean(), 0.01)

    def _own_stream(self) -> AbstractContextManager[object]:
        if self.stream is None:
            return nullcontext()
        self.stream.wait_stream(torch.cuda.current_stream())
        return torch.cuda.stream(self.stream)

    def prepare(self) -> None:
        """Compiles the kernels and captures the step, leaving the weights and the optimiser as they are."""
        if self.stream is None:
            return
        saved = {name: tensor.clone() for name, tensor in self.optimiser.state_dict().items()}
        with self._own_stream():
            self._step()
        self.join()
        self.optimiser.load_state_dict(saved)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=self.stream):
            self._step()
        self.run = graph.replay

    def step(self, group: int, share: float) -> None:
        """Starts a step on this learner's own stream, where it can overlap others. Call `join` before the next fill."""
        with self._own_stream():
            self.optimiser.rate.fill_(share * self.peak_rate)
            for kept, waiting in zip(self.carried, self.waiting[group], strict=True):
                kept.copy_(waiting)
            self.run()
            for kept, waiting in zip(self.carried, self.waiting[group], strict=True):
                waiting.copy_(kept)

    def join(self) -> None:
        if self.stream is not None:
            torch.cuda.current_stream().wait_stream(self.stream)
