#!/usr/bin/python3
"""Draws one field of a result file as a small picture. It needs h5py and Matplotlib, and no display."""

import argparse
import itertools
import math
import sys
from typing import Any

import h5py
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[Any]

# The order in which VTK lists a cell's vertices, edges, faces and inside. Each digit, in base 3, is for a direction:
# 0 at its lower end, 1 along it, 2 at its upper end.
ENTITIES = {
    1: [0, 2, 1],
    2: [0, 2, 8, 6, 1, 5, 7, 3, 4],
    3: [0, 2, 8, 6, 18, 20, 26, 24, 1, 5, 7, 3, 19, 23, 25, 21, 9, 11, 17, 15, 12, 14, 10, 16, 4, 22, 13],
}
SIMPLEX_TYPES = (69, 71)


def simplex_points(corners: list[Array], degree: int) -> list[Array]:
    """Each way to add up `degree` of the corners, in the order of VTK's triangle or tetrahedron."""
    if degree <= 0:
        return [0 * corners[0]] if degree == 0 else []
    is_solid = len(corners) == 4
    points = [degree * corner for corner in corners]
    for a, b in [(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)][: 6 if is_solid else 3]:
        points += [(degree - step) * corners[a] + step * corners[b] for step in range(1, degree)]
    for part in [(0, 1, 3), (2, 3, 1), (0, 3, 2), (0, 2, 1), (0, 1, 2, 3)] if is_solid else [(0, 1, 2)]:
        around = [corners[c] for c in part]
        points += [np.sum(around, axis=0) + inner for inner in simplex_points(around, degree - len(part))]
    return points


def simplex_surface(cells: Array, dimension: int) -> Array:
    """From [cell][point][4] to the triangles that can be seen, as quadrilaterals with one side of no length."""
    degree = next(p for p in itertools.count(1) if math.comb(p + dimension, p) >= cells.shape[1])
    steps = np.array(simplex_points(list(np.eye(dimension + 1)), degree))
    t, s = np.meshgrid(*[np.linspace(0, 1, degree + 1)] * 2, indexing="ij")
    collapsed = np.stack([(1 - s) * (1 - t), s * (1 - t), t], axis=-1).reshape(-1, 3)
    patches, centres = [], []
    for corners in map(list, itertools.combinations(range(dimension + 1), 3)):
        on_face = steps[:, corners].sum(axis=1) == degree
        powers = steps[on_face][:, corners]
        at_nodes, at_lattice = (np.prod(x[:, None] ** powers, axis=2) for x in (powers / degree, collapsed))
        patches.append(at_lattice @ np.linalg.inv(at_nodes) @ cells[:, on_face])
        centres.append(cells[:, corners, :3].mean(axis=1))
    faces = np.concatenate(patches).reshape(-1, degree + 1, degree + 1, 4)
    return unshared(faces, np.concatenate(centres))


def read_cells(path: str, field: str | None, warp: float) -> tuple[str, int, Array]:
    """The field's name, the dimension, and x, y, z and its value at each cell's points: [cell]([k])([j])[i][4].

    Of triangles and tetrahedra it gives only the surface.
    """
    with h5py.File(path, "r") as file:
        grid, dimension = file["VTKHDF"], int(file["Kiln"].attrs["dimension"])
        fields = grid["PointData"]
        name = field or next(iter(fields))
        if name not in fields:
            sys.exit(f"{path} has no field '{name}'. It has: {', '.join(fields)}.")
        points, values = grid["Points"][:], fields[name][:]
        if warp:
            vectors = [data for data in fields.values() if data.shape == points.shape]
            if not vectors:
                sys.exit(f"{path} has no vector field to move the points by.")
            points += warp * vectors[0][:]
        cells = grid["Connectivity"][:].reshape(len(grid["Types"]), -1)
        has_simplices = grid["Types"][0] in SIMPLEX_TYPES
    if values.ndim > 1:
        name, values = f"|{name}|", np.linalg.norm(values, axis=1)
    if has_simplices:
        return name, dimension, simplex_surface(np.column_stack([points, values])[cells], dimension)

    side = round(cells.shape[1] ** (1 / dimension))
    digits = [0] + [1] * (side - 2) + [2]
    entities = [int("".join(map(str, point)), 3) for point in itertools.product(digits, repeat=dimension)]
    vtk_order = np.argsort([ENTITIES[dimension].index(entity) for entity in entities], kind="stable")
    lattices = cells[:, np.argsort(vtk_order)].reshape(-1, *[side] * dimension)
    return name, dimension, np.column_stack([points, values])[lattices]


def unshared(faces: Array, centres: Array) -> Array:
    places = np.round(centres / np.ptp(centres) * 1e6 + 0.123)
    _, first, count = np.unique(places, axis=0, return_index=True, return_counts=True)
    return np.asarray(faces[first[count == 1]])


def outer_faces(cells: Array) -> Array:
    faces = np.concatenate([cells.take(end, axis) for axis in (1, 2, 3) for end in (0, -1)])
    return unshared(faces, faces[..., :3].mean(axis=(1, 2)))


def refined(patches: Array, pieces: int) -> Array:
    """Evaluates each patch's polynomial on a finer lattice."""
    side = patches.shape[1]
    coarse, fine = (np.polynomial.legendre.legvander(np.linspace(-1, 1, n), side - 1) for n in (side, pieces + 1))
    for axis in range(1, patches.ndim - 1):
        patches = np.moveaxis(np.tensordot(fine @ np.linalg.inv(coarse), patches, (1, axis)), 0, axis)
    return patches


def view_from(azimuth: float, elevation: float) -> Array:
    """Rows: the directions to the right, up, and towards the viewer."""
    a, e = np.radians([azimuth, elevation])
    right, towards = [-np.sin(a), np.cos(a), 0], [np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e)]
    return np.array([right, np.cross(towards, right), towards])


def draw_surface(figure: Figure, name: str, patches: Array, view: Array, has_edges: bool) -> None:
    p = refined(patches, int(np.clip(np.sqrt(60_000 / len(patches)), 1, 32)))
    p[..., :3] = p[..., :3] @ view.T
    quads = np.stack([p[:, :-1, :-1], p[:, :-1, 1:], p[:, 1:, 1:], p[:, 1:, :-1]], axis=3).reshape(-1, 4, 4)
    normals = np.cross(quads[:, 2, :3] - quads[:, 0, :3], quads[:, 3, :3] - quads[:, 1, :3])
    scale = ScalarMappable(Normalize(p[..., 3].min(), p[..., 3].max()), "viridis")
    colours = scale.to_rgba(quads[..., 3].mean(axis=1))
    colours[:, :3] *= 0.7 + 0.3 * np.abs(normals[:, 2:]) / np.linalg.norm(normals, axis=1, keepdims=True)
    depths = quads[..., 2].mean(axis=1)

    if has_edges:
        # An element's edges are quadrilaterals without area, brought forward so that they cover their own face.
        rims = np.concatenate([p.take(end, axis) for axis in (1, 2) for end in (0, -1)])
        lines = np.stack([rims[:, :-1], rims[:, 1:]] * 2, axis=2).reshape(-1, 4, 4)
        depths = np.append(depths, lines[..., 2].mean(axis=1) + 1.5 * np.ptp(quads[..., 2], axis=1).max())
        colours = np.concatenate([colours, np.tile([0.1, 0.1, 0.1, 1], (len(lines), 1))])
        quads = np.concatenate([quads, lines])

    order = np.argsort(depths, kind="stable")
    axes = figure.add_subplot(aspect="equal")
    axes.add_collection(PolyCollection(list(quads[order, :, :2]), color=colours[order], linewidths=0.4))
    axes.autoscale(tight=True)
    axes.set_axis_off()
    figure.colorbar(scale, ax=axes, label=name, shrink=0.7)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", help="a .vtkhdf file")
    parser.add_argument("picture", help="a .png file to write")
    parser.add_argument("--field", help="default: the first; a vector is drawn by its length")
    parser.add_argument("--view", nargs=2, type=float, default=[-55, 25], metavar=("AZIMUTH", "ELEVATION"))
    parser.add_argument("--warp", type=float, default=0, help="moves points by this multiple of the first vector field")
    parser.add_argument("--no-edges", action="store_true", help="leaves out the elements' edges")
    options = parser.parse_args()

    name, dimension, cells = read_cells(options.result, options.field, options.warp)
    figure = Figure(figsize=(7, 5.5))
    if dimension == 1:
        lines = refined(cells, 16)
        figure.add_subplot(xlabel="x", ylabel=name).plot(lines[..., 0].T, lines[..., 3].T, color="C0")
    elif dimension == 2:
        draw_surface(figure, name, cells, np.eye(3), not options.no_edges)
    else:
        faces = outer_faces(cells) if cells.ndim == 5 else cells
        draw_surface(figure, name, faces, view_from(*options.view), not options.no_edges)
    figure.savefig(options.picture, dpi=110, bbox_inches="tight")


if __name__ == "__main__":
    try:
        main()
    except (OSError, KeyError) as error:
        sys.exit(f"draw.py: {error}")
