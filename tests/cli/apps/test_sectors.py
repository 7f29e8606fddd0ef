"""Vectors rotate across a periodic link that rotates. The answers are Lamé's, or those of the whole body."""

import itertools
import math
import subprocess

import h5py
import numpy as np
import pytest

# Two regions, which meet in the middle and across the link.
RING_GEOMETRY = """
a = 50 * Pi / 180;
Point(9) = {0, 0, 0};
For k In {0:2}
  Point(1 + k) = {Cos(k * a / 2), Sin(k * a / 2), 0}; Point(4 + k) = {2 * Cos(k * a / 2), 2 * Sin(k * a / 2), 0};
  Line(1 + k) = {1 + k, 4 + k};
EndFor
For k In {1:2}
  Circle(3 + k) = {k, 9, 1 + k}; Circle(5 + k) = {3 + k, 9, 4 + k};
  Curve Loop(k) = {k, 5 + k, -1 - k, -3 - k}; Plane Surface(k) = {k};
EndFor
Transfinite Curve{1:3} = 5; Transfinite Curve{4:7} = 4 Using Progression 1.2;
Transfinite Surface{1, 2}; Recombine Surface{1, 2};
Periodic Curve{3} = {1} Rotate{{0, 0, 1}, {0, 0, 0}, a};
Physical Surface("first") = {1}; Physical Surface("second") = {2};
Physical Curve("bore") = {4, 5}; Physical Curve("rim") = {6, 7}; Physical Curve("half") = {7};
"""

WEDGE_GEOMETRY = """
a = Pi / 5;
Point(1) = {0, 0, 0, 1}; Point(2) = {1, 0, 0, 1}; Point(5) = {Cos(a), Sin(a), 0, 1};
Point(4) = {0, 0, 1, 1}; Point(3) = {1, 0, 1, 1}; Point(6) = {Cos(a), Sin(a), 1, 1};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 1};
Line(5) = {1, 5}; Line(6) = {5, 6}; Line(7) = {6, 4}; Line(8) = {2, 5}; Line(9) = {3, 6};
Curve Loop(1) = {1:4}; Curve Loop(2) = {5, 6, 7, 4}; Curve Loop(3) = {1, 8, -5}; Curve Loop(4) = {-3, 9, 7};
Curve Loop(5) = {8, 6, -9, -2};
For k In {1:5}
  Plane Surface(k) = {k};
EndFor
Surface Loop(1) = {1:5}; Volume(1) = {1};
Periodic Surface{2} = {1} Rotate{{0, 0, 1}, {0, 0, 0}, a};
Physical Volume("wedge") = {1}; Physical Surface("rim") = {5}; Physical Surface("foot") = {3};
Physical Surface("top") = {4};
"""

# The stress is uniform. Nothing holds the spin.
WEDGE = """app: elasticity
mesh: {file: wedge.msh}
degree: 2
materials: {all: {young: 1000, poisson: 0.3}}
boundaries: {rim: {pressure: 1}, top: {pressure: 2}, foot: {uz: 0}}
report:
  radial: {probe: ux, at: [0.5, 0, 0.5], expect: -0.5e-4, within: 1e-11}
  axial: {probe: uz, at: [0, 0, 1], expect: -1.4e-3, within: 1e-11}
  force: {reaction: uz, over: foot, expect: sin(pi / 5), within: 1e-8}
output: {fields: false}
"""

# Lamé gives u = 2e-4 (4 / r - r), all radial, and a radial stress of -7 / 13 at the rim.
RING = """app: elasticity
mesh: {file: ring.msh}
parameters: {a: 50 * pi / 180}
degree: 4
materials: {all: {young: 1000, poisson: 0.3}}
boundaries: {bore: {pressure: 1}, rim: {ux: 0, uy: 0}}
report:
  x0: {probe: ux, at: [1, 0], expect: 6e-4, within: 1e-7}
  y0: {probe: uy, at: [1, 0], expect: 0, within: 1e-7}
  x1: {probe: ux, at: [cos(a), sin(a)], expect: 6e-4 * cos(a), within: 1e-7}
  y1: {probe: uy, at: [cos(a), sin(a)], expect: 6e-4 * sin(a), within: 1e-7}
  fx: {reaction: ux, over: rim, expect: -14 / 13 * sin(a), within: 1e-4}
  fy: {reaction: uy, expect: -14 / 13 * (1 - cos(a)), within: 1e-4}
  part: {reaction: uy, over: half, expect: -14 / 13 * (cos(a / 2) - cos(a)), within: 1e-4}
output: {fields: false}
"""

PAIR = """app: custom
qfunction: {file: pair.hpp, name: Pair, components: 2}
mesh: {file: ring.msh}
degree: 4
report: {first: {probe: u0, at: [1.5, 0]}, second: {probe: u1, at: [1.5, 0]}}
output: {fields: false}
"""
PAIR_FORM = """struct Pair {
  static constexpr bool is_linear = true;
  auto operator()(const auto& at) const { return Integrand{Zero{}, at.grad_u}; }
};
"""

# A prism of five rhombs, some micrometres wide, whose axis is askew and misses the origin.
BLADES, UNIT = 5, 3.7e-6
FRAME = np.linalg.qr([[1.0, 0.3, -0.5], [0.4, -1.0, 0.8], [0.7, 0.6, 1.1]])[0]
FRAME *= np.linalg.det(FRAME)
CENTRE = UNIT * np.array([0.4, -2.1, 1.3])
PROBES = [(0, 0, 0.4), (0.6, 0, 0), (0, 0.6, 1), (0.3, 0.7, 0.55)]


def gmsh(path, geometry):
    path.write_text(geometry)
    subprocess.run(["gmsh", path, "-3", "-order", "2", "-v", "1"], check=True, timeout=60)


@pytest.fixture
def ring(tmp_path):
    gmsh(tmp_path / "ring.geo", RING_GEOMETRY)


def turn(blades):
    c, s = math.cos(2 * math.pi * blades / BLADES), math.sin(2 * math.pi * blades / BLADES)
    return FRAME @ np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ FRAME.T


def place(i, j, k, blade=0):
    """A point of a blade, by its shares of the rhomb's two sides and of the height."""
    return CENTRE + UNIT * ((i * turn(blade) + j * turn(blade + 1)) @ FRAME[:, 0] + k * FRAME[:, 2])


def prism(blades, cells, is_endless=False, states_motions=True):
    """A mesh in Gmsh's format 2.2, of all blades or of one with a link. An endless one also links its ends."""
    numbers, places, elements, links = {}, [], [], []

    def node(i, j, k, blade=0):
        if i == 0:
            i, j, blade = j, 0, (blade + 1) % BLADES if j else 0
        if (i, j, k, blade) not in numbers:
            places.append(place(i / cells, j / cells, k / cells, blade))
            numbers[i, j, k, blade] = len(places)
        return numbers[i, j, k, blade]

    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    for blade, i, j in itertools.product(range(blades), range(cells), range(cells)):
        for k in range(cells):
            elements.append([5, 2, 1, 1] + [node(i + a, j + b, k + c, blade) for c in (0, 1) for a, b in square])
        elements.append([3, 2, 2, 2] + [node(cells, i + a, j + b, blade) for a, b in square])
        elements.append([3, 2, 2, 2] + [node(i + a, cells, j + b, blade) for a, b in square])
    side = list(itertools.product(range(cells + 1), repeat=2))
    if blades == 1:
        links.append((turn(1), CENTRE - turn(1) @ CENTRE, {(node(0, i, k), node(i, 0, k)) for i, k in side}))
    if is_endless:
        ends = {(node(i, j, cells, blade), node(i, j, 0, blade)) for i, j in side for blade in range(blades)}
        links.append((np.eye(3), UNIT * FRAME[:, 2], ends))

    def row(*values):
        return " ".join(map(str, values))

    lines = ["$MeshFormat\n2.2 0 8\n$EndMeshFormat", '$PhysicalNames\n2\n2 2 "rim"\n3 1 "body"\n$EndPhysicalNames']
    lines += ["$Nodes", len(places), *(row(n + 1, *x) for n, x in enumerate(places)), "$EndNodes"]
    lines += ["$Elements", len(elements), *(row(n + 1, *e) for n, e in enumerate(elements)), "$EndElements"]
    lines += ["$Periodic", len(links)]
    for n, (rotation, shift, pairs) in enumerate(links):
        motion = [row("Affine", *np.column_stack([rotation, shift]).flat, 0, 0, 0, 1)] if states_motions else []
        lines += [row(2, 10 + n, 20 + n), *motion, len(pairs), *(row(*pair) for pair in sorted(pairs))]
    return "\n".join(map(str, [*lines, "$EndPeriodic\n"]))


def cyclic(scale):
    """A vector field that repeats with the blades, but is neither axisymmetric nor mirrored, as three expressions."""
    p, q, h = (
        "(" + " + ".join(f"({e / UNIT}) * ({x} - ({c}))" for e, x, c in zip(axis, "xyz", CENTRE, strict=True)) + ")"
        for axis in FRAME.T
    )
    wave = f"(1 + 0.2 * {p} * ({p}^4 - 10 * {p}^2 * {q}^2 + 5 * {q}^4) + 0.5 * sin(2 * pi * {h}))"
    return [f"{scale} * {wave} * (({a}) * ({p} - 2 * {q}) + ({b}) * ({q} + 2 * {p}) + ({c}))" for a, b, c in FRAME]


def prism_deck(model="linear"):
    force, moved = cyclic(2e10 / UNIT), cyclic(0.01 * UNIT)
    probes = "".join(
        f"  {u}_{n}: {{probe: {u} / {UNIT}, at: {place(*at).tolist()}}}\n"
        for n, at in enumerate(PROBES)
        for u in ("ux", "uy", "uz")
    )
    return f"""app: elasticity
degree: 2
materials: {{all: {{model: {model}, young: 2e11, poisson: 0.3, body_force: [{", ".join(force)}]}}}}
boundaries: {{rim: {{ux: {moved[0]}, uy: {moved[1]}, uz: {moved[2]}}}}}
solver: {{tolerance: 1e-11}}
output: {{fields: false}}
report:
{probes}"""


def solve_prism(kiln, mesh, model="linear", set=None, **options):
    path = kiln.write("prism.msh", mesh)
    return kiln.run(prism_deck(model), set={"mesh.file": path, **(set or {})}, **options)


@pytest.mark.parametrize("ranks, regions", [(1, ["all"]), (3, ["first", "second"])])
def test_a_sector_of_a_ring_has_lames_solution_in_its_reports_and_its_file(on_backend, ring, ranks, regions):
    materials = "{" + ", ".join(f"{region}: {{young: 1000, poisson: 0.3}}" for region in regions) + "}"
    run = on_backend.run(RING, set={"output.fields": "true", "materials": materials}, ranks=ranks)
    with h5py.File(run.output / "solution.vtkhdf") as file:
        x, fields = file["VTKHDF/Points"][:], file["VTKHDF/PointData"]
        squares = (x * x).sum(axis=1, keepdims=True)
        assert fields["displacement"][:] == pytest.approx(2e-4 * (4 / squares - 1) * x, abs=1e-7)
        shear = -16 / 13 * x[:, 0] * x[:, 1] / squares[:, 0] ** 2
        assert fields["stress"][:, 1] == pytest.approx(shear, abs=2e-3)


@pytest.mark.parametrize("smoother", ["jacobi", "schwarz"])
def test_a_component_that_is_fixed_on_one_side_of_a_quarter_turn_stays_fixed(kiln, tmp_path, smoother):
    gmsh(tmp_path / "ring.geo", RING_GEOMETRY.replace("a = 50", "a = 90"))
    deck = RING[: RING.index("report")].replace("rim: {ux: 0, uy: 0}", "half: {ux: 0}") + "output: {fields: false}\n"
    probes = {"report": "{fixed: {probe: ux, at: [0, 2]}, free: {probe: ux, at: [2, 0]}}"}
    direct = kiln.run(deck, set={**probes, "solver.preconditioner": "direct"}).report
    cycled = kiln.run(deck, set={**probes, "solver": f"{{preconditioner: multigrid, smoother: {smoother}}}"}).report
    assert cycled["fixed"] == pytest.approx(0, abs=1e-15)
    assert cycled["free"] == pytest.approx(direct["free"], rel=1e-8)


def test_a_free_sector_may_only_spin(kiln, ring):
    free = RING[: RING.index("report")].replace(", rim: {ux: 0, uy: 0}", "") + "output: {fields: false}\n"
    # Lamé: u = (1 + nu) / (3 E) * ((1 - 2 nu) r + 4 / r).
    run = kiln.run(free, set={"report.radial": "{probe: ux, at: [1, 0]}"})
    assert run.report["radial"] == pytest.approx(1.3 / 3000 * 4.4, rel=1e-4)
    assert "do not balance" in kiln.run(free, set={"boundaries.rim.traction": "[-y, x]"}, status=1).stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_wedge_of_native_tetrahedra_reaches_its_axis(kiln, ranks):
    gmsh(kiln.folder / "wedge.geo", WEDGE_GEOMETRY)
    settings = {"mesh.simplices": "native", "mesh.refine": 1, "degree": 3}
    assert "warning" not in kiln.run(WEDGE, set=settings, ranks=ranks).stderr


def test_a_wedge_of_tetrahedra_reaches_its_axis(kiln):
    gmsh(kiln.folder / "wedge.geo", WEDGE_GEOMETRY)
    assert "warning" not in kiln.run(WEDGE).stderr


def test_a_blade_is_like_the_whole_prism_with_each_preconditioner(on_backend):
    whole = solve_prism(on_backend, prism(BLADES, 2)).report
    assert min(map(abs, whole.values())) > 1e-4
    for preconditioner, ranks in [("none", 1), ("jacobi", 1), ("multigrid", 1), ("multigrid", 3), ("direct", 2)]:
        blade = solve_prism(on_backend, prism(1, 2), set={"solver.preconditioner": preconditioner}, ranks=ranks)
        assert blade.report == pytest.approx(whole, abs=1e-9)
        assert preconditioner != "direct" or blade.summary["linear_iterations"] <= 3


def test_links_chain_in_a_refined_mesh_whose_file_states_no_motions(kiln):
    whole = solve_prism(kiln, prism(BLADES, 2, is_endless=True)).report
    blade = solve_prism(kiln, prism(1, 1, is_endless=True, states_motions=False), set={"mesh.refine": 1}, ranks=2)
    assert blade.report == pytest.approx(whole, abs=1e-9)


def test_rubber_is_like_the_whole_prism_with_the_same_bits_on_any_ranks(on_backend):
    settings = {"reproducible": "true", "solver.preconditioner": "multigrid"}
    whole, alone, spread = (
        solve_prism(on_backend, prism(blades, 2), "neo_hookean", settings, ranks=ranks).report
        for blades, ranks in [(BLADES, 1), (1, 1), (1, 3)]
    )
    assert alone == pytest.approx(whole, abs=1e-9)
    assert alone == spread


def test_only_a_stated_vector_rotates(kiln, ring):
    kiln.write("pair.hpp", PAIR_FORM)
    species = kiln.run(PAIR, set={"boundaries": "{bore: {u: [1, 2]}, rim: {u: [1, 2]}}"})
    assert species.report == pytest.approx({"first": 1, "second": 2})
    spiral = "{u: [x - 2 * y, y + 2 * x]}"
    vector = kiln.run(PAIR, set={"qfunction.vector": "true", "boundaries": f"{{bore: {spiral}, rim: {spiral}}}"})
    assert vector.report == pytest.approx({"first": 1.5, "second": 3})


def test_a_vector_diffuses_from_its_initial_value_through_a_restart_on_other_ranks(kiln, ring):
    kiln.write("pair.hpp", PAIR_FORM)
    exact = "[x * (x^2 + y^2 + 8 * t), y * (x^2 + y^2 + 8 * t)]"
    deck = PAIR.replace("components: 2", "components: 2, vector: true")
    deck += f"initial: {exact}\nboundaries: {{all: {{u: {exact}}}}}\n"
    deck += "time: {end: 0.4, step: 0.1}\ncheckpoint: {every: 2}\n"
    kiln.run(deck, set={"time.end": 0.2})
    run = kiln.run(deck, "--restart", ranks=2)
    assert "at step 2" in run.stderr
    assert run.report == pytest.approx({"first": 1.5 * (1.5**2 + 3.2), "second": 0}, abs=1e-5)


@pytest.mark.parametrize(
    "key, value, ranks, words",
    [
        ("boundaries.rim", "{ux: 0}", 3, "'rim' fixes only some components at"),
        ("boundaries.rim.ux", "1e-3", 3, "must rotate from one side of the link to the other"),
        ("mesh.map", "[2 * x, y]", 1, "the map changes how the periodic sides are rotated"),
        ("mesh", "{box: {elements: [2, 2], periodic: [y]}, map: [(1 + x) * cos(y), (1 + x) * sin(y)]}", 2, "the map"),
    ],
)
def test_what_cannot_rotate_is_refused(kiln, ring, key, value, ranks, words):
    deck = RING[: RING.index("report")]
    assert words in kiln.run(deck, set={key: value}, ranks=ranks, status=2).stderr
