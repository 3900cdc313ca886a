"""The training loop: one learner, or several that are being compared, on one stream of clips."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import torch
from clips import Feeder
from learner import Learner

WARM_UP_STEPS = 60
REPORT_SECONDS = 30


@dataclass
class Progress:
    """A training lasts `total_steps` if that is set, which makes it repeatable, or else `total_seconds`."""

    total_seconds: float
    total_steps: int = 0
    seconds: float = 0.0
    steps: int = 0

    def done(self) -> float:
        return self.steps / self.total_steps if self.total_steps else self.seconds / self.total_seconds

    def rate(self) -> float:
        """The share of the peak rate: up, level for a fifth of the training, then down in a line."""
        return min(1.0, (self.steps + 1) / WARM_UP_STEPS) * min(1.0, 1.25 * (1.002 - self.done()))


def fit(
    learners: Mapping[str, Learner],
    feeder: Feeder,
    progress: Progress,
    deadline: float,
    renew_every: int,
    save: Callable[[], None],
) -> None:
    """Trains until the training is done or time.monotonic() passes `deadline`."""
    feeder.fill(0)
    feeder.restart()
    for learner in learners.values():
        learner.prepare()
    now = reported = time.monotonic()
    while progress.done() < 1 and now < deadline:
        group = progress.steps % len(feeder.groups)
        feeder.fill(group)
        for learner in learners.values():
            learner.step(group, progress.rate())
        if progress.steps % renew_every == 0:
            feeder.pool.renew()
        for learner in learners.values():
            learner.join()
        progress.steps += 1
        if progress.steps % 8 == 0 and feeder.pool.device.type == "cuda":
            torch.cuda.synchronize()  # or the clock would follow the queue, not the GPU
        before, now = now, time.monotonic()
        progress.seconds += now - before
        if now - reported > REPORT_SECONDS:
            scores = ", ".join(f"{name} {learner.psnr.item():.2f}" for name, learner in learners.items())
            print(
                f"{progress.done():4.0%}, step {progress.steps}, {feeder.pool.rendered} clips: {scores} dB", flush=True
            )
            save()
            reported = now
    save()
