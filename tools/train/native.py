"""Runs one kernel source on either device: through NVRTC for CUDA tensors, through g++ for CPU tensors."""

from __future__ import annotations

import ctypes
import hashlib
import os
import re
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

BLOCK = 128

CUDA_PRELUDE = r"""
#define DEVICE __device__ __forceinline__
#define KERNEL(name, ...) DEVICE void name##_body(int thread, __VA_ARGS__)
struct Half { unsigned short bits; };
DEVICE Half to_half(float f) { Half h; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h.bits) : "f"(f)); return h; }
DEVICE float to_float(Half h) { float f; asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h.bits)); return f; }
DEVICE void accumulate(float4* to, float4 v) {
#if __CUDA_ARCH__ >= 900
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" :: "l"(to), "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w));
#else
    atomicAdd(&to->x, v.x); atomicAdd(&to->y, v.y); atomicAdd(&to->z, v.z); atomicAdd(&to->w, v.w);
#endif
}
"""

CPU_PRELUDE = r"""
#include <algorithm>
#include <math.h>
#include <string.h>
using std::max;
using std::min;
#define DEVICE inline
#define KERNEL(name, ...) static void name##_body(int thread, __VA_ARGS__)
struct alignas(16) float4 { float x, y, z, w; };
DEVICE float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
struct Half { _Float16 value; };
DEVICE Half to_half(float f) { return {(_Float16)f}; }
DEVICE float to_float(Half h) { return (float)h.value; }
DEVICE void accumulate(float4* to, float4 v) {
    const float parts[] = {v.x, v.y, v.z, v.w};
    for (int i = 0; i < 4; ++i) {
#pragma omp atomic
        (&to->x)[i] += parts[i];
    }
}
"""

CUDA_ENTRY = """extern "C" __global__ void __launch_bounds__({block}, 1) {name}(int threads_, {parameters}) {{
    const int thread = blockIdx.x * {block} + threadIdx.x;
    if (thread < threads_) {name}_body(thread, {arguments});
}}
"""

CPU_ENTRY = """extern "C" void {name}(int threads_, {parameters}) {{
#pragma omp parallel for schedule(dynamic, {block})
    for (int thread = 0; thread < threads_; ++thread) {name}_body(thread, {arguments});
}}
"""


class Program:
    """Kernels declared as `KERNEL(name, parameters...)`, whose bodies see the flat index `thread`."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.parameters = {
            name: [parameter.strip() for parameter in parameters.split(",")]
            for name, parameters in re.findall(r"^KERNEL\((\w+),([^)]*)\)", source, re.MULTILINE)
        }

    def text(self, cuda: bool) -> str:
        """The whole translation unit."""
        entries = (
            (CUDA_ENTRY if cuda else CPU_ENTRY).format(
                name=name,
                block=BLOCK,
                parameters=", ".join(parameters),
                arguments=", ".join(re.split(r"\W+", parameter)[-1] for parameter in parameters),
            )
            for name, parameters in self.parameters.items()
        )
        return (CUDA_PRELUDE if cuda else CPU_PRELUDE) + self.source + "\n" + "".join(entries)

    @cached_property
    def _cuda(self) -> Any:
        import cupy  # only machines with a GPU have it

        return cupy.RawModule(code=self.text(cuda=True), options=("--use_fast_math", "-std=c++17"))

    @cached_property
    def _cpu(self) -> ctypes.CDLL:
        text = self.text(cuda=False)
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "d4r" / "train"
        library = cache / f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.so"
        if not library.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                built = Path(folder) / library.name
                flags = ["-std=c++17", "-O2", "-march=x86-64-v3", "-fno-math-errno", "-fopenmp", "-shared", "-fPIC"]
                subprocess.run(["g++", *flags, "-x", "c++", "-", "-o", built], input=text, text=True, check=True)
                built.replace(library)
        return ctypes.CDLL(str(library))

    def launch(self, name: str, threads: int, *arguments: Tensor | float) -> None:
        """Runs a kernel where its tensors are, on PyTorch's current stream."""
        tensors = [argument for argument in arguments if isinstance(argument, Tensor)]
        if not all(tensor.is_contiguous() and tensor.device == tensors[0].device for tensor in tensors):
            raise ValueError(f"{name}: tensors must be contiguous and on one device")
        values: list[Any] = [np.int32(threads)]
        for parameter, argument in zip(self.parameters[name], arguments, strict=True):
            if isinstance(argument, Tensor):
                values.append(np.uint64(argument.data_ptr()))
            elif "float" in parameter.split()[:-1]:
                values.append(np.float32(argument))
            else:
                values.append(np.uint32(int(argument) & 0xFFFFFFFF))
        if not tensors[0].is_cuda:
            self._cpu[name](*(np.ctypeslib.as_ctypes_type(value.dtype)(value.item()) for value in values))
            return
        import cupy

        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            self._cuda.get_function(name)((-(-threads // BLOCK),), (BLOCK,), tuple(values))
