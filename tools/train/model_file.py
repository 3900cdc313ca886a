"""Reads and writes model files, as docs/formats.md describes them."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import quantise
import torch
from direct import Direct
from layers import FRAME, Activation, Edge, Kind, Layer, LayerNetwork, Row
from networks import Conv, UNet
from torch import Tensor, nn
from transformer import Table, Transformer

MAGIC = b"D4RM"
FIXED_NETWORKS: dict[int, type[nn.Module]] = {1: UNet, 2: Transformer, 4: Direct}
LAYER_TABLE = 3
FULL_STAGES, TABLE_STAGES, SECOND_LOOK_STAGES, COMPACT_STAGES, DIRECT_STAGES, FORGETTING_STAGES = range(1, 7)
CONSTANTS = 2  # the kind of row that only the fixed networks have
F16 = 0
ABSENT = 0xFFFFFFFF
NAME_BYTES = 24
HEADER = struct.Struct("<4s7I")
ROWS = {1: struct.Struct("<24s10I"), 2: struct.Struct("<24s15I2fI")}  # by format version
CHECKSUM = slice(24, 28)


class Record(NamedTuple):
    """A row as it is stored. Version 1 ends before `source`."""

    name: bytes
    kind: int
    inputs: int
    outputs: int
    kernel: int
    stride: int
    activation: int
    encoding: int
    weights: int
    bias: int
    reserved: int = 0
    source: int = ABSENT
    skip: int = ABSENT
    conditions: int = ABSENT
    edge: int = 0
    block: int = 0
    low: float = 0.0
    high: float = 0.0
    spare: int = 0

    @property
    def label(self) -> str:
        return self.name.rstrip(b"\0").decode()


class Data(bytearray):
    """What follows the layer table."""

    def add(self, tensor: Tensor | None, bits: int = F16, block: int = 0) -> int:
        if tensor is None:
            return ABSENT
        offset = len(self)
        if bits == F16:
            self.extend(tensor.detach().cpu().numpy().astype("<f2").tobytes())
        else:
            self.extend(quantise.pack(quantise.quantise(tensor, bits, block), bits))
        self.extend(bytes(-len(self) % 16))
        return offset


def checksum(file: bytes) -> bytes:
    return zlib.crc32(file[: CHECKSUM.start] + bytes(4) + file[CHECKSUM.stop :]).to_bytes(4, "little")


def fixed_records(network: nn.Module, data: Data) -> Iterator[Record]:
    for name, layer in network.named_modules():
        if isinstance(layer, Conv):
            outputs, kernel, _, inputs = layer.weight.shape
            tensors = data.add(layer.weight), data.add(layer.bias)
            yield Record(name.encode(), Kind.CONVOLUTION, inputs, outputs, kernel, 1, int(layer.relu), F16, *tensors)
        elif isinstance(layer, Table):
            outputs, inputs = layer.values.shape
            yield Record(name.encode(), CONSTANTS, inputs, outputs, 1, 1, 0, F16, data.add(layer.values), ABSENT)


def table_records(network: LayerNetwork, data: Data) -> Iterator[Record]:
    index = {None: ABSENT, FRAME: ABSENT} | {row.name: i for i, row in enumerate(network.rows)}
    for layer in network.layers:
        assert isinstance(layer, Layer)
        row = layer.row
        if not row.name.isascii() or len(row.name) > NAME_BYTES:
            raise ValueError(f"{row.name}: a layer's name is at most {NAME_BYTES} ASCII characters")
        bits, block = (F16, 0) if row.bits == 16 else (row.bits, row.block)
        low, high = row.bounds if row.activation == Activation.CLAMP else (0.0, 0.0)
        shape = row.kind, row.inputs, row.outputs, row.kernel, row.stride, row.activation
        tensors = data.add(layer.weight, bits, block), data.add(layer.bias)
        links = index[row.source], index[row.skip], index[row.conditions]
        yield Record(row.name.encode(), *shape, bits, *tensors, 0, *links, row.edge, block, low, high)


def stages_of(network: nn.Module) -> int:
    if isinstance(network, LayerNetwork):
        return TABLE_STAGES
    if isinstance(network, UNet) and network.look:
        return COMPACT_STAGES if network.compact else SECOND_LOOK_STAGES
    if isinstance(network, Transformer) and network.forgets:
        return FORGETTING_STAGES
    return DIRECT_STAGES if isinstance(network, Direct) else FULL_STAGES


def set_stages(network: nn.Module, stages: int | None) -> None:
    """Chooses between stages that have the same layers."""
    if isinstance(network, UNet):
        network.compact = stages == COMPACT_STAGES
    elif isinstance(network, Transformer):
        network.forgets = stages == FORGETTING_STAGES


def encode(network: nn.Module) -> bytes:
    """The file, in the oldest format that can hold this network, so that most releases read it."""
    data = Data()
    if isinstance(network, LayerNetwork):
        version, kind = 2, LAYER_TABLE
        records = list(table_records(network, data))
    else:
        version = 1
        kind = next(kind for kind, type_ in FIXED_NETWORKS.items() if isinstance(network, type_))
        records = list(fixed_records(network, data))
    table = b"".join(ROWS[2].pack(*record)[: ROWS[version].size] for record in records)
    file = bytearray(
        HEADER.pack(MAGIC, version, kind, stages_of(network), len(records), len(data), 0, 0) + table + data
    )
    file[CHECKSUM] = checksum(bytes(file))
    return bytes(file)


def table_row(record: Record, names: dict[int, str]) -> Row:
    kind = Kind(record.kind)
    return Row(
        record.label,
        record.inputs,
        record.outputs,
        record.kernel,
        record.stride,
        kind,
        Activation(record.activation),
        Edge(record.edge),
        source=names.get(record.source, FRAME if kind == Kind.MATRIX_VECTOR else None),
        skip=names.get(record.skip),
        conditions=names.get(record.conditions),
        bounds=(record.low, record.high) if record.activation == Activation.CLAMP else Row.bounds,
        bits=record.encoding or Row.bits,
        block=record.block or Row.block,
    )


def fill(layer: nn.Module, record: Record, data: bytes) -> None:
    stored = (record.weights, record.encoding), (record.bias, F16)
    for parameter, (offset, bits) in zip(layer.parameters(), stored, strict=False):
        if offset == ABSENT:
            values = torch.zeros_like(parameter)
        elif bits == F16:
            values = torch.from_numpy(np.frombuffer(data, "<f2", parameter.numel(), offset).astype(np.float32))
        else:
            values = quantise.unpack(data[offset:], parameter.numel(), bits, record.block)
        parameter.data = values.view_as(parameter)


def load(path: Path) -> nn.Module:
    """The network with exactly the weights that the engine would use."""
    file = path.read_bytes()
    magic, version, kind, stages, count, *_ = HEADER.unpack_from(file.ljust(HEADER.size))
    if magic != MAGIC or version not in ROWS or kind not in (*FIXED_NETWORKS, LAYER_TABLE):
        raise ValueError(f"{path}: not a d4r model of version 1 or 2")
    if checksum(file) != file[CHECKSUM]:
        raise ValueError(f"{path}: the checksum is wrong, so the file is damaged or cut short")
    start = HEADER.size + count * ROWS[version].size
    records = [Record(*fields) for fields in ROWS[version].iter_unpack(file[HEADER.size : start])]
    network: nn.Module
    if kind == LAYER_TABLE:
        names = {i: record.label for i, record in enumerate(records)}
        network = LayerNetwork([table_row(record, names) for record in records])
        layers = list(network.layers)
    else:
        make = FIXED_NETWORKS[kind]
        network = UNet(second_look=stages != FULL_STAGES) if make is UNet else make()
        set_stages(network, stages)
        layers = [network.get_submodule(record.label) for record in records]
    for layer, record in zip(layers, records, strict=True):
        fill(layer, record, file[start:])
    return network
