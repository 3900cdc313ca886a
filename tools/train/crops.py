"""Writes the enlarged crops in docs/: for some validation scenes the input, bicubic, each model and the reference."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

import model_file
import torch
import torch.nn.functional as F
from clips import render_batch
from evaluate import bicubic, fresh_memory
from learner import play
from PIL import Image, ImageDraw
from scenes import VALIDATION, Renderer
from torch import Tensor

SIDE, CROP, ZOOM, FRAMES, CAPTION = 192, 96, 3, 24, 22


def enlarged(picture: Tensor, hdr: bool) -> Image.Image:
    """The middle of a working-space picture."""
    margin = (SIDE - CROP) // 2
    t = picture[margin:-margin, margin:-margin, :3].float().clamp(0, 1)
    shown = torch.where(t < 0.0031308, 12.92 * t, 1.055 * t ** (1 / 2.4) - 0.055) if hdr else t
    return Image.fromarray((255 * shown).round().byte().cpu().numpy()).resize(
        (ZOOM * CROP,) * 2, Image.Resampling.NEAREST
    )


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="the PNG to write")
    parser.add_argument("models", type=Path, nargs="+", help=".d4rm files")
    parser.add_argument("--ratio", type=float, default=2)
    parser.add_argument("--scenes", type=int, nargs="+", default=[0, 1, 4, 6], help="places in the validation list")
    arguments = parser.parse_args()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    clips = [replace(VALIDATION[i], ratio=arguments.ratio) for i in arguments.scenes]
    batch = render_batch(Renderer(device), clips, 0, FRAMES, (SIDE, SIDE))
    last, side = batch.inputs(-1), round(SIDE / arguments.ratio)
    samples = last.colour[:, :side, :side].float()
    samples = samples / (1 + last.constants[..., 8:9] * samples)
    columns = {"input": F.interpolate(samples.movedim(3, 1), SIDE).movedim(1, 3), "bicubic": bicubic(last)}
    for path in arguments.models:
        memory = fresh_memory(batch)
        *_, final = play(model_file.load(path).to(device), batch, memory, torch.zeros_like(memory.history))
        columns[path.stem.capitalize()] = final[0]
    columns["reference"] = batch.reference[-1]

    cell = ZOOM * CROP + 2
    sheet = Image.new("RGB", (cell * len(columns), CAPTION + cell * len(clips)))
    for column, (name, pictures) in enumerate(columns.items()):
        ImageDraw.Draw(sheet).text((cell * column + 4, 2), name, font_size=15)
        for row, clip in enumerate(clips):
            sheet.paste(enlarged(pictures[row], clip.hdr), (cell * column, CAPTION + cell * row))
    sheet.save(arguments.picture, optimize=True)


if __name__ == "__main__":
    main()
