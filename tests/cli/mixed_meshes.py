"""A unit box of every shape of cell, in Gmsh's format, with each cell's corners in a random order."""

import itertools

import numpy as np

N = 3
RING = [(0, 0), (1, 0), (1, 1), (0, 1)]
GMSH_TYPES = {(1, 2): 1, (2, 3): 2, (2, 4): 3, (3, 4): 4, (3, 5): 7, (3, 6): 6, (3, 8): 5}


def halves(ring, diagonal):
    """A quadrilateral, or its two triangles."""
    if diagonal is None:
        return [ring]
    a, b, c, d = ring[diagonal:] + ring[:diagonal]
    return [[a, b, c], [a, c, d]]


def square(corner, axis):
    """The corners of the face that starts at a corner and is normal to an axis."""
    steps = np.delete(np.eye(3, dtype=int), axis, axis=0)
    return [tuple(corner + np.dot(step, steps)) for step in RING]


def filling(cube):
    if cube == (N - 1,) * 3:
        return "three pyramids"
    return {0: "hexahedron", 1: "prisms"}.get(cube[0], "cone") if cube[2] < N - 1 else "cone"


def solids(random):
    cubes, cells = list(itertools.product(range(N), repeat=3)), []
    diagonals = {(at, axis): [None, 0, 1][random.integers(3)] for at in np.ndindex(*[N + 1] * 3) for axis in range(3)}

    def faces_of(cube):
        return [(tuple(cube + end * np.eye(3, dtype=int)[axis]), axis) for axis in range(3) for end in (0, 1)]

    for cube in cubes:
        if filling(cube) != "cone":
            diagonals |= {face: 0 if filling(cube) == "prisms" and face[1] == 2 else None for face in faces_of(cube)}
    for cube in cubes:
        faces = [halves(square(*face), diagonals[face]) for face in faces_of(cube)]
        if filling(cube) == "cone":
            cells += [[*base, tuple(np.add(cube, 0.5))] for bases in faces for base in bases]
        elif filling(cube) == "three pyramids":
            cells += [[*base, (N, N, N)] for (base,) in faces[::2]]
        else:
            cells += [bottom + top for bottom, top in zip(*faces[4:], strict=True)]
    return cells


def sides_of(cell, dimension):
    if dimension == 2:
        return [[cell[k - 1], cell[k]] for k in range(len(cell))]
    if len(cell) < 6:
        return [cell[:-1]] + [[*edge, cell[-1]] for edge in sides_of(cell[:-1], 2)]
    bottom, top = cell[: len(cell) // 2], cell[len(cell) // 2 :]
    return [bottom, top] + [low + high[::-1] for low, high in zip(sides_of(bottom, 2), sides_of(top, 2), strict=True)]


def shuffled(cell, dimension, random):
    """After one of its symmetries, which may be a mirror."""
    if len(cell) == dimension + 1:
        return [cell[k] for k in random.permutation(len(cell))]
    if len(cell) == 8:
        lattice = np.array([0, 1, 3, 2, 4, 5, 7, 6]).reshape(2, 2, 2).transpose(random.permutation(3))
        cell = [cell[k] for k in lattice.flat[[0, 1, 3, 2, 4, 5, 7, 6]]]
    around = 3 if len(cell) == 6 else 4
    ring = np.roll(range(around), random.integers(around))[:: random.choice([-1, 1])]
    layers = random.permutation(len(cell) // around)
    return [cell[layer * around + k] for layer in layers for k in ring] + cell[len(layers) * around :]


def mixed_box(dimension, seed, wobble=0.12):
    """The text of the file. Inner vertices are moved by up to `wobble` cells. The sides are named as a box's, and the
    regions `left` and `right` meet at x = 2 / 3 if nothing is moved."""
    random = np.random.default_rng(seed)
    if dimension == 3:
        cells = solids(random)
    else:
        squares = [square((i, j, 0), 2) for i, j in np.ndindex(N, N)]
        cells = [cell for k, ring in enumerate(squares) for cell in halves(ring, [None, 0, None, 1][k % 4])]
    places = sorted({corner for cell in cells for corner in cell})
    numbers = dict(zip(places, random.permutation(len(places)) + 1, strict=True))
    nodes = []
    for place in places:
        is_inner = [0 < x < N for x in place]
        x = (place + random.uniform(-wobble, wobble, 3) * is_inner) / N
        nodes.append([numbers[place], *x.round(6 if wobble else 17)])

    names = [[dimension - 1, 1 + k, f'"{"xyz"[k // 2]}{["min", "max"][k % 2]}"'] for k in range(2 * dimension)]
    names += [[dimension, 7, '"left"'], [dimension, 8, '"right"']]
    elements = []

    def add(of_dimension, corners, group):
        kind = GMSH_TYPES[of_dimension, len(corners)]
        elements.append([len(elements) + 1, kind, 2, group, group, *[numbers[corner] for corner in corners]])

    for cell in cells:
        add(dimension, shuffled(cell, dimension, random), 7 if np.mean(cell, axis=0)[0] < N - 1 else 8)
        for side, k in itertools.product(sides_of(cell, dimension), range(2 * dimension)):
            if all(corner[k // 2] == N * (k % 2) for corner in side):
                add(dimension - 1, side, 1 + k)
    text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    for name, rows in ("PhysicalNames", names), ("Nodes", nodes), ("Elements", elements):
        text += "\n".join([f"${name}", str(len(rows)), *(" ".join(map(str, row)) for row in rows), f"$End{name}\n"])
    return text
