"""Times bench_physics's BP3 from Python on a GPU, on Kiln's vectors and on arrays of CuPy's and PyTorch's."""

import importlib
import importlib.util
import math
import time
from typing import Any

import numpy as np

import kiln

runtime = kiln.Runtime("cuda")
space = kiln.Space(runtime, kiln.box_mesh(runtime, [54, 54, 54], kershaw=0.3), degree=4)
form = kiln.QFunction.from_source(runtime, '#include "kiln/qfunctions/diffusion.hpp"', "kiln::qfunctions::Diffusion")
jacobian = kiln.Operator(space, form.bake("conductivity")).jacobian()


def gdofs_per_second(x: Any, y: Any) -> float:
    """The best of five batches, each of at least 50 ms."""

    def seconds_each(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            jacobian.apply(x, y)
        runtime.synchronize()
        return (time.perf_counter() - start) / repeats

    seconds_each(1)
    best = seconds_each(1)
    for _ in range(5):
        best = min(best, seconds_each(math.ceil(0.05 / best)))
    return 1e-9 * float(space.global_size) / best


u, y = space.vector(), space.vector()
u.assign(1e-5 * np.sin(np.arange(1.0, space.size + 1)))
print(f"{runtime.device}, {space.global_size} unknowns\nkiln   {gdofs_per_second(u, y):.3f} GDoF/s")
for name in filter(importlib.util.find_spec, ("cupy", "torch")):
    library, peak = importlib.import_module(name), runtime.peak_bytes
    its_own = 1 * library.from_dlpack(u)
    rate = gdofs_per_second(its_own, 0 * its_own)
    print(f"{name:6} {rate:.3f} GDoF/s, with {runtime.peak_bytes - peak} more bytes of Kiln's")
