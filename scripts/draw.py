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
# VTK's types of cell.
TRIANGLE, TETRAHEDRON, PRISM, LINEAR_PYRAMID = 69, 71, 73, 14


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


def triangle_patches(cells: Array, steps: Array) -> Array:
    """From values at a triangle's points, whose barycentric steps are given, to a square with a side of no length."""
    degree = round(steps[0].sum())
    t, s = np.meshgrid(*[np.linspace(0, 1, degree + 1)] * 2, indexing="ij")
    collapsed = np.stack([(1 - s) * (1 - t), s * (1 - t), t], axis=-1).reshape(-1, 3)
    at_nodes, at_lattice = (np.prod(x[:, None] ** steps, axis=2) for x in (steps / degree, collapsed))
    return np.asarray(at_lattice @ np.linalg.inv(at_nodes) @ cells).reshape(-1, degree + 1, degree + 1, 4)


def simplex_faces(cells: Array, dimension: int) -> Array:
    degree = next(p for p in itertools.count(1) if math.comb(p + dimension, p) >= cells.shape[1])
    steps = np.array(simplex_points(list(np.eye(dimension + 1)), degree))
    patches = []
    for corners in map(list, itertools.combinations(range(dimension + 1), 3)):
        on_face = steps[:, corners].sum(axis=1) == degree
        patches.append(triangle_patches(cells[:, on_face], steps[on_face][:, corners]))
    return np.concatenate(patches)


def prism_faces(cells: Array) -> Array:
    p = next(p for p in itertools.count(1) if math.comb(p + 2, 2) * (p + 1) >= cells.shape[1])
    corners, between = [(0, 0), (p, 0), (0, p)], range(1, p)
    edges = [[(k, 0) for k in between], [(p - k, k) for k in between], [(0, p - k) for k in between]]
    inside = [(x, y) for y in between for x in range(1, p - y)]
    # VTK lists parts of the triangle, each at some heights.
    parts = [(corners, [0, p]), (edges[0] + edges[1] + edges[2], [0, p]), *(([c], list(between)) for c in corners)]
    parts += [(inside, [0, p]), *((edge, list(between)) for edge in edges)]
    number = {point: n for n, point in enumerate((x, y, z) for part, zs in parts for z in zs for x, y in part)}
    triangle = [(x, y) for y in range(p + 1) for x in range(p + 1 - y)]
    steps = np.array([(p - x - y, x, y) for x, y in triangle])
    patches = [triangle_patches(cells[:, [number[x, y, z] for x, y in triangle]], steps) for z in (0, p)]
    for side in steps.T == 0:
        patches.append(cells[:, [[number[x, y, z] for _, x, y in steps[side]] for z in range(p + 1)]])
    return np.concatenate(patches)


def patches_of(cells: Array, cell_type: int, dimension: int) -> Array:
    """From [cell][point][4] to the cells as lattices, or in 3D to their faces: [patch]([j])[i][4]."""
    if cell_type in (TRIANGLE, TETRAHEDRON):
        return simplex_faces(cells, dimension)
    if cell_type == PRISM:
        return prism_faces(cells)
    if cell_type == LINEAR_PYRAMID:
        cells = cells[:, [0, 1, 2, 3, 4, 4, 4, 4]]
    side = round(cells.shape[1] ** (1 / dimension))
    digits = [0] + [1] * (side - 2) + [2]
    entities = [int("".join(map(str, point)), 3) for point in itertools.product(digits, repeat=dimension)]
    vtk_order = np.argsort([ENTITIES[dimension].index(entity) for entity in entities], kind="stable")
    lattices = cells[:, np.argsort(vtk_order)].reshape(-1, *[side] * dimension, 4)
    if dimension < 3:
        return lattices
    faces = np.concatenate([lattices.take(end, axis) for axis in (1, 2, 3) for end in (0, -1)])
    # A pyramid's top is a point.
    return np.asarray(faces[np.ptp(faces[..., :3], axis=(1, 2)).any(axis=1)])


def unshared(faces: Array) -> Array:
    """A face is known by the mean of its corners, among which a triangle repeats one."""
    corners = faces[:, [0, 0, -1, -1], [0, -1, 0, -1], :3]
    repeats = np.isclose(corners[:, :, None], corners[:, None], rtol=0, atol=1e-9 * np.ptp(corners)).all(3).sum(2)
    centres = (corners / repeats[..., None]).sum(axis=1) / (1 / repeats).sum(axis=1, keepdims=True)
    places = np.round(centres / np.ptp(centres) * 1e6 + 0.123)
    _, first, count = np.unique(places, axis=0, return_index=True, return_counts=True)
    return np.asarray(faces[first[count == 1]])


def read_patches(path: str, field: str | None, warp: float) -> tuple[str, int, Array]:
    """The field's name, the dimension, and x, y, z and its value on what can be seen: [patch]([j])[i][4]."""
    with h5py.File(path, "r") as file:
        grid, dimension = file["VTKHDF"], int(file["Kiln"].attrs["dimension"])
        if len(grid["NumberOfPoints"]) > 1:
            sys.exit(f"{path} is in pieces. Draw it with ParaView, or write it without output.pieces.")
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
        types, offsets, connectivity = grid["Types"][:], grid["Offsets"][:], grid["Connectivity"][:]
    if values.ndim > 1:
        name, values = f"|{name}|", np.linalg.norm(values, axis=1)
    table, blocks = np.column_stack([points, values]), []
    for cell_type in np.unique(types):
        cells = np.flatnonzero(types == cell_type)
        listed = connectivity[offsets[cells, None] + np.arange(offsets[cells[0] + 1] - offsets[cells[0]])]
        blocks.append(patches_of(table[listed], cell_type, dimension))
    patches = np.concatenate(blocks)
    return name, dimension, unshared(patches) if dimension == 3 else patches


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


def draw_surface(figure: Figure, name: str, patches: Array, view: Array, has_edges: bool, limit: float) -> None:
    p = refined(patches, int(np.clip(np.sqrt(60_000 / len(patches)), 1, 32)))
    p[..., :3] = p[..., :3] @ view.T
    quads = np.stack([p[:, :-1, :-1], p[:, :-1, 1:], p[:, 1:, 1:], p[:, 1:, :-1]], axis=3).reshape(-1, 4, 4)
    normals = np.cross(quads[:, 2, :3] - quads[:, 0, :3], quads[:, 3, :3] - quads[:, 1, :3])
    scale = ScalarMappable(Normalize(p[..., 3].min(), p[..., 3].max()), "viridis")
    if limit:
        scale = ScalarMappable(Normalize(-limit, limit), "RdBu_r")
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
    height = np.ptp(quads[..., 1]) / np.ptp(quads[..., 0])
    figure.colorbar(scale, ax=axes, label=name, shrink=np.clip(1.2 * height, 0.25, 0.7))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", help="a .vtkhdf file")
    parser.add_argument("picture", help="a .png file to write")
    parser.add_argument("--field", help="default: the first; a vector is drawn by its length")
    parser.add_argument("--view", nargs=2, type=float, default=[-55, 25], metavar=("AZIMUTH", "ELEVATION"))
    parser.add_argument("--warp", type=float, default=0, help="moves points by this multiple of the first vector field")
    parser.add_argument("--no-edges", action="store_true", help="leaves out the elements' edges")
    parser.add_argument("--limit", type=float, default=0, help="for a field with a sign: colours from -LIMIT to LIMIT")
    options = parser.parse_args()

    name, dimension, patches = read_patches(options.result, options.field, options.warp)
    figure = Figure(figsize=(7, 5.5))
    if dimension == 1:
        lines = refined(patches, 16)
        figure.add_subplot(xlabel="x", ylabel=name).plot(lines[..., 0].T, lines[..., 3].T, color="C0")
    else:
        view = np.eye(3) if dimension == 2 else view_from(*options.view)
        draw_surface(figure, name, patches, view, not options.no_edges, options.limit)
    figure.savefig(options.picture, dpi=110, bbox_inches="tight")


if __name__ == "__main__":
    try:
        main()
    except (OSError, KeyError) as error:
        sys.exit(f"draw.py: {error}")
