"""Reads and writes model files, as docs/model-format.md describes them."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from networks import Conv, UNet

MAGIC, VERSION, STAGES = b"D4RM", 1, 1
UNET = 1
HEADER = struct.Struct("<4s7I")
ROW = struct.Struct("<24s10I")
CHECKSUM = slice(24, 28)


def layers(network: UNet) -> dict[str, Conv]:
    return {name: module for name, module in network.named_modules() if isinstance(module, Conv)}


def checksum(file: bytes) -> bytes:
    return zlib.crc32(file[: CHECKSUM.start] + bytes(4) + file[CHECKSUM.stop :]).to_bytes(4, "little")


def encode(network: UNet) -> bytes:
    table, data = bytearray(), bytearray()

    def append(tensor: Tensor) -> int:
        offset = len(data)
        data.extend(tensor.detach().cpu().numpy().astype("<f2").tobytes())
        data.extend(bytes(-len(data) % 16))
        return offset

    for name, layer in layers(network).items():
        outputs, kernel, _, inputs = layer.weight.shape
        table += ROW.pack(
            name.encode(), 1, inputs, outputs, kernel, 1, layer.relu, 0, append(layer.weight), append(layer.bias), 0
        )
    file = bytearray(HEADER.pack(MAGIC, VERSION, UNET, STAGES, len(layers(network)), len(data), 0, 0) + table + data)
    file[CHECKSUM] = checksum(bytes(file))
    return bytes(file)


def load(path: Path, network: UNet) -> UNet:
    """Fills `network`, whose layers must be the file's."""
    file = path.read_bytes()
    if len(file) < HEADER.size or HEADER.unpack_from(file)[:2] != (MAGIC, VERSION):
        raise ValueError(f"{path}: not a version {VERSION} d4r model")
    if checksum(file) != file[CHECKSUM]:
        raise ValueError(f"{path}: the checksum is wrong, so the file is damaged or cut short")
    start = HEADER.size + HEADER.unpack_from(file)[4] * ROW.size
    tensors = {}
    for name, _, inputs, outputs, kernel, *_, weights, bias, _ in ROW.iter_unpack(file[HEADER.size : start]):
        for part, offset, shape in (("weight", weights, (outputs, kernel, kernel, inputs)), ("bias", bias, (outputs,))):
            values = np.frombuffer(file, "<f2", int(np.prod(shape)), start + offset).astype(np.float32)
            tensors[name.rstrip(b"\0").decode() + "." + part] = torch.from_numpy(values).view(shape)
    network.load_state_dict(tensors)
    return network
