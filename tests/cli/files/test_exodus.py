"""Exodus II files, through kiln info and kiln run."""

import itertools
import random

import netCDF4
import numpy as np
import pytest
from exodus_files import learn_from_vtk, write_exodus
from mesh_files import first_number, info

# The nodes, dimension and sides of each type, and the measure of its reference element.
TYPES = {
    **{f"TRI{nodes}": (nodes, 2, 3, 1 / 2) for nodes in (3, 6)},
    **{f"QUAD{nodes}": (nodes, 2, 4, 1) for nodes in (4, 8, 9)},
    **{f"TETRA{nodes}": (nodes, 3, 4, 1 / 6) for nodes in (4, 10)},
    **{f"PYRAMID{nodes}": (nodes, 3, 5, 1 / 3) for nodes in (5, 13)},
    **{f"WEDGE{nodes}": (nodes, 3, 5, 1 / 2) for nodes in (6, 15, 18)},
    **{f"HEX{nodes}": (nodes, 3, 6, 1) for nodes in (8, 20, 27)},
}
SHEAR = np.array([[2, 0.3, 0.1], [0.2, 3, 0.4], [0.5, 0.7, 5]])
WEIGHTS = np.array([1, 10, 100])

# Two unit cubes along x, or the two squares under them.
POINTS = [(x, y, z) for z, y, x in itertools.product((0, 1), (0, 1), (0, 1, 2))]
CUBES = [(1, 2, 5, 4, 7, 8, 11, 10), (2, 3, 6, 5, 8, 9, 12, 11)]
BAR = {
    "blocks": [(7, "", "HEX8", CUBES[:1]), (8, "empty", "NULL", []), (0, "côté", "hex", CUBES[1:])],
    "side_sets": [(7, "", [(1, 4)]), (9, "no faces", []), (3, "right", [(2, 2)])],
    "node_sets": [(7, "", (1, 4, 7, 10)), (3, "right", (3, 6, 9, 12)), (4, "", (2, 5, 8, 11))],
}


def heat(kiln, mesh, boundaries, report, simplices="split", **options):
    deck = f"""{{app: heat, mesh: {{file: {mesh}, simplices: {simplices}}}, degree: 2,
                 materials: {{all: {{conductivity: 1}}}}, boundaries: {boundaries}, report: {report}}}"""
    return kiln.run(deck, **options)


def middles(kiln, mesh, boundaries, dimension, simplices="split"):
    """Each boundary is known by its mean of a linear function."""
    linear = "x + 10 * y" + " + 100 * z" * (dimension - 2)
    report = {f"{n}_{k}": {"integral": f, "over": n} for n in boundaries for k, f in enumerate((linear, 1))}
    run = heat(kiln, mesh, "{all: {temperature: 0}}", report, simplices)
    return [run.report[f"{n}_0"] / run.report[f"{n}_1"] for n in boundaries], run.stderr


@pytest.mark.parametrize("kind", TYPES)
def test_nodes_and_sides_are_where_vtk_has_them(kiln, kind):
    nodes, dimension, sides, measure = TYPES[kind]
    _, reference, on_sides = learn_from_vtk(kiln.folder, kind, nodes, dimension, sides)
    if kind.startswith("PYR"):
        # VTK's coordinates are those of a cube whose top is the apex.
        reference[:, :2] *= 1 - reference[:, 2:]
    shear = SHEAR[:dimension, :dimension]
    points = reference @ shear
    side_sets = [(side, "", [(1, side)]) for side in range(1, sides + 1)]
    mesh = write_exodus(kiln.folder / "cell.e", points, [(1, "", kind, [range(1, nodes + 1)])], side_sets)
    found = info(kiln, mesh)
    # One node in the wrong place would bend the element.
    assert float(found.get("Volume", found.get("Area"))) == pytest.approx(measure * np.linalg.det(shear), rel=1e-12)
    straight = {"TRI": 1 / 3, "WED": 1 / 3, "TET": 8 / 108}.get(kind[:3], 1)
    assert first_number(found["Worst Jacobian"]) == pytest.approx(straight, rel=1e-3)
    names = [f"sideset_{side}" for side in range(1, sides + 1)]
    means, _ = middles(kiln, mesh, names, dimension, "native" if kind.startswith("PYR") else "split")
    assert means == pytest.approx([points[side].mean(0) @ WEIGHTS[:dimension] for side in on_sides])


@pytest.mark.parametrize(
    "options",
    [{}, {"old": True}, *({"format": name} for name in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA", "NETCDF4"))],
    ids=str,
)
def test_blocks_and_sets_are_found_by_name_or_number(kiln, options):
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, **BAR, **options)
    block, right = (0, 3) if "old" in options else ("côté", "right")
    boundaries = f"{{7: {{temperature: 0}}, nodeset_4: {{temperature: 4}}, {right}: {{flux: 3}}}}"
    report = f"{{far: {{integral: T, over: {block}}}, near: {{integral: T, over: 7}}, out: {{reaction: T, over: 7}}}}"
    run = heat(kiln, mesh, boundaries, report, ranks=3 if not options else 1)
    assert run.report == pytest.approx({"far": 5.5, "near": 2, "out": -4})
    assert "'7' is a region and a boundary, and here means the region. The other is also 'sideset_7'" in run.stderr
    assert "here means the boundary" in run.stderr
    assert "two sets" not in run.stderr


def test_a_node_set_that_a_side_set_would_hide_gets_another_name(kiln):
    node_sets = [(7, "", (3, 6, 9, 12)), (5, "right", (1, 2, 4, 5))]
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, **{**BAR, "node_sets": node_sets})
    report = {name: {"integral": "x", "over": name} for name in ("nodeset_7", "right_nodes", "right")}
    run = heat(kiln, mesh, "{7: {temperature: 0}}", report)
    assert run.report == pytest.approx({"nodeset_7": 2, "right_nodes": 0.5, "right": 2})
    assert "the number 7, so the node set is 'nodeset_7'" in run.stderr
    assert "the name 'right', so the node set is 'right_nodes'" in run.stderr
    assert "'nodeset_7' is a node set, and stands for the 1 outer faces" in run.stderr


def test_the_number_of_a_repeated_or_empty_set_does_not_pass_to_a_block(kiln):
    sets = {"side_sets": [(10, "left", [(1, 4)]), (0, "", [])], "node_sets": [(7, "left", (1, 4, 7, 10))]}
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, BAR["blocks"], **sets)
    heated = "{app: heat, mesh: {file: %s}, materials: {all: {conductivity: 1, source: 3}}, degree: 2, %s}"
    run = kiln.run(heated % (mesh, "boundaries: {7: {temperature: 0}}, report: {total: {integral: T}}"))
    assert run.report["total"] == pytest.approx(8)
    assert "has no faces" in kiln.run(heated % (mesh, "boundaries: {0: {temperature: 0}}"), status=2).stderr


@pytest.mark.parametrize(
    ("kind", "coordinates", "sides", "is_noted"),
    [("SHELL4", 2, (3, 4), False), ("SHELL4", 3, (3, 4), False), ("QUAD4", 3, (1, 2), False)]
    + [("TRISHELL3", 3, (3, 4), False), ("TRI3", 3, (3, 4), False), ("TRI3", 3, (1, 2), True)],
)
def test_flat_shells_count_their_two_faces_first(kiln, kind, coordinates, sides, is_noted):
    points = np.array([(0, 0, 7), (2, 0, 7), (2, 1, 7), (0, 1, 7)])[:, :coordinates]
    block = (1, "", kind, [range(1, 1 + int(kind[-1]))])
    mesh = write_exodus(kiln.folder / "flat.e", points, [block], [(10 + n, "", [(1, sides[n])]) for n in (0, 1)])
    means, stderr = middles(kiln, mesh, ["sideset_10", "sideset_11"], 2)
    assert means == pytest.approx([1, 7])
    assert ("sides 1 to 3 are taken as their edges" in stderr) == is_noted


def test_a_line_has_its_ends_as_sides(kiln):
    blocks = [(1, "", "EDGE3", [(1, 3, 2), (3, 5, 4)])]
    mesh = write_exodus(kiln.folder / "line.e", np.c_[0:5], blocks, [(2, "", [(2, 2)])], [(3, "", (1,))])
    run = heat(kiln, mesh, "{3: {temperature: 1}, 2: {flux: 2}}", "{total: {integral: T}}")
    assert run.report["total"] == pytest.approx(20)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("connect3", 13, "variable connect3: Entry 1 is 13, but the file has 12 nodes"),
        ("coordy", np.nan, "variable coordy: Node 1 has the coordinate nan"),
        ("elem_ss3", 0, "variable elem_ss3: Entry 1 is 0, but the file has 2 elements"),
        ("side_ss1", 7, "variable side_ss1: Entry 1 is 7, but its element has 6 sides"),
        ("node_ns2", -1, "variable node_ns2: Entry 1 is -1"),
        ("connect1", "TETRA8", "variable connect1: Kiln does not read elements of type 'TETRA8' with 8 nodes"),
    ],
)
def test_a_fault_is_named_with_its_variable(kiln, variable, value, message):
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, **BAR)
    with netCDF4.Dataset(mesh, "a") as file:
        if isinstance(value, str):
            file[variable].elem_type = value
        else:
            file[variable][:] = value
    assert kiln("info", mesh, ranks=3 if variable == "connect3" else 1, status=2).stderr.count(message) == 1


def test_elements_are_reported_by_their_own_numbers_and_one_partition_is_warned_of(kiln):
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, **BAR)
    with netCDF4.Dataset(mesh, "a") as file:
        file.createVariable("elem_num_map", "i4", ("num_elem",))[:] = (41, 42)
        file.createDimension("num_processors", 4)
        file["connect3"][0, :2] = (3, 2)
    stderr = kiln("info", mesh, status=2).stderr
    assert "only one partition" in stderr and "42" in stderr.replace(str(mesh), "")


def test_other_netcdf_and_hdf5_files_are_named_for_what_they_are(kiln):
    netCDF4.Dataset(kiln.folder / "other.nc", "w").close()
    assert "no Exodus II mesh" in kiln("info", "other.nc", status=2).stderr


@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_a_file_cut_anywhere_is_refused(kiln, format):
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, **BAR, format=format)
    whole = mesh.read_bytes()
    for length in [len(whole) - 1, *random.Random(1).sample(range(4, len(whole)), 8)]:
        mesh.write_bytes(whole[:length])
        assert "cut short" in kiln("info", mesh, status=2).stderr


def test_a_long_header_and_an_unfinished_time_step_do_no_harm(kiln):
    mesh = write_exodus(kiln.folder / "bar.g", POINTS, **BAR)
    with netCDF4.Dataset(mesh, "a") as file:
        file.setncatts({"note": "x" * 7001, "shorts": np.int16([1, 2, 3])})
        file["time_whole"][:] = (1, 2)
    mesh.write_bytes(mesh.read_bytes()[:-4])
    assert info(kiln, mesh)["Volume"] == "2"
