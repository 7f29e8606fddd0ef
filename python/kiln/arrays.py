"""What Kiln needs to know of other libraries' arrays."""

import sys
from typing import Protocol


class VectorLike(Protocol):
    """A Vector, or a contiguous array of doubles from NumPy, CuPy, PyTorch or any library that speaks DLPack."""

    def __dlpack_device__(self) -> tuple[int, int]: ...


def current_streams(gpu: int) -> list[int]:
    """The CUDA streams on which the libraries that are in use would now queue work for this GPU."""
    streams = []
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        streams.append(torch.cuda.current_stream(gpu).cuda_stream)
    if cupy := sys.modules.get("cupy"):
        streams.append(cupy.cuda.get_current_stream(gpu).ptr)
    return streams
