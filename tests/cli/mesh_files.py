"""Making meshes with Gmsh, and asking Kiln about them."""

import re
import subprocess

SQUARE = "Point(1) = {0, 0, 0}; Extrude{1, 0, 0}{Point{1}; Layers{1};} Extrude{0.5, 2, 0}{Curve{1}; Layers{1}; %s}"
CUBE = SQUARE + " Extrude{0, 0.3, 3}{Surface{5}; Layers{1}; %s}"
# The geometry, its measure, and the least over the greatest Jacobian of the pieces that straight elements split into.
SHAPES = {
    "quadrilaterals": (SQUARE % "Recombine;", 2, 1),
    "triangles": (SQUARE % "", 2, 1 / 3),
    "hexahedra": (CUBE % ("Recombine;", "Recombine;"), 6, 1),
    "prisms": (CUBE % ("", "Recombine;"), 6, 1 / 3),
    "tetrahedra": (CUBE % ("", ""), 6, 8 / 108),  # 1/8 at the vertex, and 1/108 at the centroid.
}


def info(kiln, *arguments, **options) -> dict[str, str]:
    return {line[:16].strip(): line[16:] for line in kiln("info", *arguments, **options).stdout.splitlines()}


def first_number(text: str) -> float:
    return float(re.sub(r"'.*', ", "", text).split()[0].replace(",", ""))


def gmsh(kiln, geometry, *options: str, name="shape.msh"):
    path = kiln.write("shape.geo", geometry) if isinstance(geometry, str) else geometry
    mesh = kiln.folder / name
    subprocess.run(["gmsh", path, "-v", "1", "-o", mesh, *options], check=True, timeout=60)
    return mesh
