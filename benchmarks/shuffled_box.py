#!/usr/bin/python3
"""Writes the unit cube with Kershaw's distortion as a binary Gmsh file, in no order at all.

Nodes and elements are shuffled, and each element is turned at random. The mesh is that of the deck's
`box: {elements: [N, N, N], kershaw: 0.3}`.
"""

import argparse
import itertools
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

GMSH_CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])
HEXAHEDRON = 5


def kershaw(points: NDArray[Any], epsilon: float = 0.3) -> NDArray[Any]:
    def right(t: NDArray[Any]) -> NDArray[Any]:
        return np.where(t <= 0.5, (2 - epsilon) * t, 1 - epsilon * (1 - t))

    x, across = points[:, :1], points[:, 1:]
    blend = np.interp(x, np.linspace(0, 1, 7), [0, 0, 1, 0.5, 0, 1, 1])
    return np.hstack([x, (1 - blend) * (1 - right(1 - across)) + blend * right(across)])


def turned_corners() -> NDArray[Any]:
    """[rotation][corner][direction]"""
    matrices = [
        np.eye(3, dtype=int)[list(axes)] * signs
        for axes in itertools.permutations(range(3))
        for signs in itertools.product((1, -1), repeat=3)
    ]
    return np.array([((2 * GMSH_CORNERS - 1) @ matrix + 1) // 2 for matrix in matrices if np.linalg.det(matrix) > 0])


def section(name: str, kind: int, count: int, body: bytes) -> bytes:
    """A section with one block, in volume 1."""
    return (
        f"${name}\n".encode()
        + struct.pack("<4Q3iQ", 1, count, 1, count, 3, 1, kind, count)
        + body
        + f"\n$End{name}\n".encode()
    )


def write(path: Path, n: int) -> None:
    random = np.random.default_rng(1)
    vertices = random.permutation(np.indices((n + 1,) * 3).reshape(3, -1).T)
    node_tags = np.arange(1, len(vertices) + 1, dtype="<u8")
    tag_at = np.empty((n + 1,) * 3, dtype="<u8")
    tag_at[tuple(vertices.T)] = node_tags

    cells = random.permutation(np.indices((n,) * 3).reshape(3, -1).T)
    corners = cells[:, None, :] + turned_corners()[random.integers(24, size=len(cells))]
    elements = np.column_stack([np.arange(1, len(cells) + 1, dtype="<u8"), tag_at[tuple(np.moveaxis(corners, 2, 0))]])

    path.write_bytes(
        b"$MeshFormat\n4.1 1 8\n\1\0\0\0\n$EndMeshFormat\n"
        + section("Nodes", 0, len(vertices), node_tags.tobytes() + kershaw(vertices / n).astype("<f8").tobytes())
        + section("Elements", HEXAHEDRON, len(cells), elements.tobytes())
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("n", type=int, help="elements a side")
    parser.add_argument("file", type=Path)
    arguments = parser.parse_args()
    write(arguments.file, arguments.n)
