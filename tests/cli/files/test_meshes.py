"""Meshes as Gmsh saves them, through kiln info and kiln run."""

import math
import re
import struct

import pytest
from harness import INPUTS, ROOT
from mesh_files import SHAPES, first_number, gmsh, info

DATA = ROOT / "tests/mesh/data"
PIPE = INPUTS / "meshes/pipe.msh"

# The integral of the temperature in pipe.yaml: MFEM 4.8's on the same mesh, or the exact one for true circles.
ENCODINGS = ("v41-binary", "v22", "v22-binary", "save-all", "parametric", "partitioned")
TOTALS = {
    **dict.fromkeys(ENCODINGS, (186.5245316587, 1e-6)),
    "order1": (185.4695579105, 1e-6),
    "order3": (186.5233041946, 1e-6),
    **dict.fromkeys(("hex20", "prisms", "tets"), (186.52346, 0.05)),
}


@pytest.mark.parametrize("name", TOTALS)
def test_each_file_of_the_pipe_gives_its_total(on_backend, name):
    total, within = TOTALS[name]
    settings = {"mesh.file": DATA / f"pipe-{name}.msh", "report": "{total: {integral: T}}"}
    ranks = (1, 3, 5)[list(TOTALS).index(name) % 3] if on_backend.backend == "cpu" else 1
    run = on_backend.run(INPUTS / "pipe.yaml", set=settings, ranks=ranks)
    assert run.report["total"] == pytest.approx(total, abs=within)
    assert (run.summary["dofs"] == 3933) == (name not in ("prisms", "tets"))
    assert ("were split" in run.stderr) == (name in ("prisms", "tets"))


def test_the_pipe_without_groups_gives_its_volume(on_backend):
    settings = {
        "mesh.file": DATA / "pipe-no-groups.msh",
        "materials": "{all: {conductivity: 1}}",
        "boundaries": "{all: {temperature: 1}}",
        "report": "{volume: {integral: 1}, heat: {integral: T}}",
    }
    for ranks in (1, 3, 5) if on_backend.backend == "cpu" else (1,):
        run = on_backend.run(INPUTS / "pipe.yaml", set=settings, ranks=ranks)
        assert run.report == pytest.approx({"volume": 2.356202541456, "heat": 2.356202541456}, abs=1e-10)


@pytest.mark.parametrize("deck", ["pipe", "nafems-t4"])
def test_decks_pass_on_five_ranks(kiln, deck):
    expectations = kiln.run(INPUTS / f"{deck}.yaml", ranks=5).summary["expectations"]
    assert expectations and all(entry["met"] for entry in expectations.values())


def test_info_describes_a_mesh_alike_on_any_ranks(kiln):
    found = info(kiln, PIPE)
    assert found["Elements"] == "50 hexahedra of geometric order 2"
    assert "3,933 at degree 4" in found["Nodes"]
    assert found["Bounding box"] == "[0, 2] x [0, 2] x [0, 1]"
    assert found["Volume"] == "2.356202541456"
    assert found["Boundary 11"] == "'inner wall', 8 faces"
    assert info(kiln, PIPE, ranks=3) == found


def test_info_describes_the_machine(kiln):
    kiln.write("cache/entry", "12345")
    found = info(kiln, env={"KILN_CACHE_DIR": kiln.folder / "cache"}, ranks=2)
    assert found["Kiln"] == kiln("--version").stdout.strip()
    assert "ranks: 2" in found["MPI"]
    assert found["Kernel cache"].endswith("cache (1 entries, 5 B)")


def test_a_bad_file_is_one_message(kiln):
    cut = kiln.write("cut.msh", PIPE.read_text()[:20000])
    assert len(re.findall(r"cut\.msh:\d+: .*the end of the file", kiln("info", cut, ranks=3, status=2).stderr)) == 1


KINDS = [(shape, order, 0) for shape in SHAPES for order in (1, 2, 3, 4)]
KINDS += [(shape, order, 1) for shape in ("quadrilaterals", "hexahedra") for order in (2, 3, 4)] + [("prisms", 2, 1)]


@pytest.mark.parametrize(("shape", "order", "incomplete"), KINDS)
def test_nodes_of_every_kind_of_element_are_in_gmshs_order(kiln, shape, order, incomplete):
    """One node in the wrong place would bend a straight element."""
    geometry, measure, ratio = SHAPES[shape]
    found = info(
        kiln, gmsh(kiln, f"{geometry} Mesh.SecondOrderIncomplete = {incomplete};\n", "-3", "-order", str(order))
    )
    assert found["Elements"].endswith(f"order {order}")
    assert float(found.get("Volume", found.get("Area"))) == pytest.approx(measure, abs=1e-9)
    assert first_number(found["Worst Jacobian"]) == pytest.approx(ratio, rel=1e-3)


def test_split_tetrahedra_of_order_four_keep_their_curvature(kiln):
    mesh = gmsh(kiln, PIPE.with_suffix(".geo"), "-3", "-order", "4", "-setnumber", "shape", "2")
    assert float(info(kiln, mesh)["Volume"]) == pytest.approx(0.75 * math.pi, abs=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        "-format msh22 -save_parametric",
        "-format msh22 -bin -save_parametric",
        "-format msh22 -bin -part 3",
        "-bin -part 3 -part_ghosts",
        "-bin -save_all -save_parametric",
        "-format msh40",
        "-format msh40 -save_all -save_parametric",
        "-format msh40 -part 3 -part_ghosts",
    ],
)
def test_other_ways_of_saving_give_the_same_mesh(kiln, options):
    found = info(kiln, gmsh(kiln, PIPE.with_suffix(".geo"), "-3", "-order", "2", *options.split()))
    expected = info(kiln, PIPE)
    for title in ("Nodes", "Outer faces", "Region 1", "Region 2", "Boundary 11", "Boundary 12", "Boundary 13"):
        assert found[title] == expected[title]


@pytest.mark.parametrize("options", ["", "-bin -part 2", "-format msh22", "-format msh40"])
def test_a_periodic_cube_has_no_outer_faces(kiln, options):
    groups = "Physical Volume(1) = {1};" + (" Physical Surface(2) = {1:6};" if options else "")
    mesh = gmsh(kiln, (DATA / "periodic.geo").read_text() + groups + "\n", "-3", "-order", "2", *options.split())
    found = info(kiln, mesh)
    assert found["Outer faces"] == "0" and "512 at degree 4" in found["Nodes"]


def binary_40(text: str) -> bytes:
    """A file of version 4.0 in binary, which only the Gmsh of that time could write."""
    out, sections = [], dict(re.findall(r"\$(\w+)\n(.*?)\$End", text, re.DOTALL))

    def copy(codes):
        values = [(float if code == "d" else int)(words.pop(0)) for code in codes]
        out.append(struct.pack(f"<{codes}", *values))
        return values[-1] if values else None

    for name in ("Entities", "Nodes", "Elements", "Periodic"):
        words = sections[name].split()
        out.append(f"${name}\n".encode())
        if name == "Entities":
            for dimension, count in enumerate([copy("q") for _ in range(4)]):
                for _ in range(count):
                    copy("i" * copy("iddddddq"))
                    copy("i" * copy("q") if dimension > 0 else "")
        elif name == "Periodic":
            for _ in range(copy("i")):
                copy("iii")
                if words[0] == "Affine":
                    words[0] = "-1"
                    copy("q" + "d" * 16)
                copy("ii" * copy("q"))
        else:
            blocks, _ = copy("q"), copy("q")
            for _ in range(blocks):
                kind = copy("iii")
                copy(("iddd" if name == "Nodes" else "i" * {3: 5, 5: 9}[kind]) * copy("q"))
        out.append(f"\n$End{name}\n".encode())
    return b"$MeshFormat\n4 1 8\n\1\0\0\0\n$EndMeshFormat\n" + b"".join(out)


def test_version_4_0_is_the_same_in_binary(kiln):
    geometry = (DATA / "periodic.geo").read_text() + "Physical Volume(1) = {1}; Physical Surface(2) = {1:6};\n"
    mesh = gmsh(kiln, geometry, "-3", "-format", "msh40")
    expected = info(kiln, mesh)
    mesh.write_bytes(binary_40(mesh.read_text()))
    assert info(kiln, mesh) == expected and expected["Outer faces"] == "0"


def test_lost_groups_and_missing_partitions_are_warned_of(kiln):
    geometry = PIPE.with_suffix(".geo")
    assert "Mesh.SaveAll" in kiln("info", gmsh(kiln, geometry, "-3", "-format", "msh22", "-save_all")).stderr
    part = gmsh(kiln, geometry, "-3", "-part", "2", "-part_split").with_name("shape_1.msh")
    assert "only one partition" in kiln("info", part).stderr
