"""Reads and writes model files, as docs/model-format.md describes them."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path

import numpy as np
import torch
from networks import Conv, UNet
from torch import Tensor, nn
from transformer import Table, Transformer

MAGIC, VERSION, STAGES = b"D4RM", 1, 1
NETWORKS: dict[int, type[nn.Module]] = {1: UNet, 2: Transformer}
CONVOLUTION, CONSTANTS = 1, 2
NO_BIAS = 0xFFFFFFFF
HEADER = struct.Struct("<4s7I")
ROW = struct.Struct("<24s10I")
CHECKSUM = slice(24, 28)


def checksum(file: bytes) -> bytes:
    return zlib.crc32(file[: CHECKSUM.start] + bytes(4) + file[CHECKSUM.stop :]).to_bytes(4, "little")


def encode(network: nn.Module) -> bytes:
    rows, data = [], bytearray()

    def append(tensor: Tensor | None) -> int:
        if tensor is None:
            return NO_BIAS
        offset = len(data)
        data.extend(tensor.detach().cpu().numpy().astype("<f2").tobytes())
        data.extend(bytes(-len(data) % 16))
        return offset

    for name, layer in network.named_modules():
        if isinstance(layer, Conv):
            outputs, kernel, _, inputs = layer.weight.shape
            fields = (
                CONVOLUTION,
                inputs,
                outputs,
                kernel,
                1,
                int(layer.relu),
                0,
                append(layer.weight),
                append(layer.bias),
            )
            rows.append(ROW.pack(name.encode(), *fields, 0))
        elif isinstance(layer, Table):
            outputs, inputs = layer.values.shape
            rows.append(
                ROW.pack(name.encode(), CONSTANTS, inputs, outputs, 1, 1, 0, 0, append(layer.values), NO_BIAS, 0)
            )
    kind = next(kind for kind, type_ in NETWORKS.items() if isinstance(network, type_))
    file = bytearray(HEADER.pack(MAGIC, VERSION, kind, STAGES, len(rows), len(data), 0, 0) + b"".join(rows) + data)
    file[CHECKSUM] = checksum(bytes(file))
    return bytes(file)


def load(path: Path) -> nn.Module:
    file = path.read_bytes()
    if len(file) < HEADER.size or HEADER.unpack_from(file)[:2] != (MAGIC, VERSION):
        raise ValueError(f"{path}: not a version {VERSION} d4r model")
    if checksum(file) != file[CHECKSUM]:
        raise ValueError(f"{path}: the checksum is wrong, so the file is damaged or cut short")
    _, _, kind, _, layers, *_ = HEADER.unpack_from(file)
    network, start = NETWORKS[kind](), HEADER.size + layers * ROW.size
    for name, *_, weights, bias, _ in ROW.iter_unpack(file[HEADER.size : start]):
        parameters = network.get_submodule(name.rstrip(b"\0").decode()).parameters()
        for parameter, offset in zip(parameters, (weights, bias), strict=False):
            values = np.frombuffer(file, "<f2", parameter.numel(), start + offset).astype(np.float32)
            parameter.data = torch.from_numpy(values).view_as(parameter)
    return network
