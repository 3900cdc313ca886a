"""Averages model files that were trained on from the same weights, which evens out the noise of their last steps."""

from __future__ import annotations

import argparse
from pathlib import Path

import model_file
import torch


def average(paths: list[Path]) -> bytes:
    networks = [model_file.load(path) for path in paths]
    states = [network.state_dict() for network in networks]
    networks[0].load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})
    return model_file.encode(networks[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, help="the .d4rm file to write")
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.result.write_bytes(average(arguments.models))


if __name__ == "__main__":
    main()
