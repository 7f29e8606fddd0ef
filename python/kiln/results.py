"""Reading result files, by h5py."""

import os

import numpy as np
from numpy.typing import NDArray


class ResultFile:
    """A .vtkhdf file, read whole: `points` as [point][3], and `fields` by name as [point] or [point][component]."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        import h5py

        with h5py.File(path, "r") as file:
            grid = file["VTKHDF"]
            self.points: NDArray[np.float64] = grid["Points"][:]
            self.fields: dict[str, NDArray[np.float64]] = {name: data[:] for name, data in grid["PointData"].items()}
