"""Writes test vectors: short clips with the output that the trainer's own f32 code gives for a model file.

A file is little-endian. Header: `D4RV`, then u32 version (1), output width, output height, frames, hdr.
Each frame: u32 render width, render height, reset; f32 jitter x, jitter y, exposure; then images, top row first:
f16 colour and bias mask [render][4], f16 motion in render pixels [render][2], f32 inverted depth [render],
and the expected output as f16 rgb [output][3], linear for HDR.
"""

from __future__ import annotations

import argparse
import struct
from pathlib import Path

import model_file
import torch
from clips import render_batch
from scenes import VALIDATION, Clip, Renderer
from torch import Tensor
from upscaler import Memory, Network, upscale

SIZE = 75, 46  # odd, and no multiple of a token
# Name, hdr, exposure, and the ratio of each stretch of frames: the render size changes without a reset.
CASES = (("hdr", True, 1.25, (2.0, 2.0, 1.5)), ("ldr", False, 1.0, (3.0, 1.0, 1.7)))
STRETCH = 6


def raw(tensor: Tensor, dtype: torch.dtype) -> bytes:
    return tensor.to(dtype).contiguous().numpy().tobytes()


@torch.no_grad()
def vector(network: Network, hdr: bool, exposure: float, ratios: tuple[float, ...]) -> bytes:
    device = torch.device("cpu")
    renderer, memory = Renderer(device, variants=2, photos=False), Memory.empty(1, SIZE, device)
    file = struct.pack("<4s5I", b"D4RV", 1, *SIZE, STRETCH * len(ratios), hdr)
    for stretch, ratio in enumerate(ratios):
        batch = render_batch(renderer, [Clip(VALIDATION[hdr].seed, ratio, hdr)], STRETCH * stretch, STRETCH, SIZE)
        batch.constants[..., 7] = exposure
        batch.constants[..., 4:6] *= 0.987  # keeps samples off the exact ties between texels, where rounding decides
        batch.colour[:, :, 4:9, 6:14, 3] = 0.75
        for frame in range(STRETCH):
            constants, colour, geometry = inputs = batch.inputs(frame)
            output, memory = upscale(network, inputs, memory)
            width, height, _, _, jitter_x, jitter_y, reset = constants.flatten()[:7].tolist()
            colour, geometry = (image[0, : int(height), : int(width)] for image in (colour, geometry))
            shown = output[0, ..., :3]
            file += struct.pack("<3I3f", int(width), int(height), int(reset), jitter_x, jitter_y, exposure)
            file += raw(colour, torch.float16) + raw(geometry[..., :2], torch.float16)
            file += raw(geometry[..., 2].float().exp2(), torch.float32)
            file += raw((shown / (1 - shown) / exposure).clamp(max=65504) if hdr else shown, torch.float16)
    return file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, help="a .d4rm file")
    parser.add_argument("folder", type=Path, help="gets MODEL-hdr.d4rv and MODEL-ldr.d4rv")
    arguments = parser.parse_args()
    network = model_file.load(arguments.model)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, hdr, exposure, ratios in CASES:
        (arguments.folder / f"{arguments.model.stem}-{name}.d4rv").write_bytes(vector(network, hdr, exposure, ratios))


if __name__ == "__main__":
    main()
