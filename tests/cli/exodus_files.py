"""Writes Exodus II files. The order of their nodes and sides is learnt from VTK's reader, not from Kiln's tables."""

import netCDF4
import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOExodus import vtkExodusIIReader


def write_exodus(path, points, blocks, side_sets=(), node_sets=(), *, format="NETCDF3_64BIT_OFFSET", old=False):
    """A block is (number, name, type, nodes), a side set (number, name, [(element, side)]), and a node set (number,
    name, nodes). All count from 1. An `old` file has no names, and one table of coordinates in single precision."""
    points = np.asarray(points, float)
    with netCDF4.Dataset(path, "w", format=format) as file:

        def put(name, kind, values, **lengths):
            for dimension, length in lengths.items():
                if dimension not in file.dimensions:
                    file.createDimension(dimension, length)
            variable = file.createVariable(name, kind, tuple(lengths), zlib=format == "NETCDF4")
            variable[:] = values
            return variable

        integer = "i8" if format in ("NETCDF4", "NETCDF3_64BIT_DATA") else "i4"
        word_size, layout = (4, 0) if old else (8, 1)
        file.setncatts({"api_version": np.float32(6.05), "version": np.float32(6.05), "title": "test"})
        file.setncatts({"floating_point_word_size": np.int32(word_size), "file_size": np.int32(layout)})
        count, dimension = points.shape
        lengths = {"num_dim": dimension, "num_elem": sum(len(block[3]) for block in blocks), "time_step": None}
        for name, length in {**lengths, "len_string": 33, "len_line": 81, "four": 4}.items():
            file.createDimension(name, length)
        file.createVariable("time_whole", "f8", ("time_step",))
        if old:
            put("coord", "f4", points.T, num_dim=dimension, num_nodes=count)
        for axis in range(0 if old else dimension):
            put(f"coord{'xyz'[axis]}", "f8", points[:, axis], num_nodes=count)
        lists = ("eb", "num_el_blk", blocks), ("ss", "num_side_sets", side_sets), ("ns", "num_node_sets", node_sets)
        for kind, length, items in lists:
            if not items:
                continue
            rows = {length: len(items)}
            put(f"{kind}_status", "i4", [len(item[-1]) > 0 for item in items], **rows)
            put(f"{kind}_prop1", integer, [item[0] for item in items], **rows).setncattr("name", "ID")
            if not old:
                names = np.array([item[1].encode() for item in items], "S33").view("S1").reshape(-1, 33)
                put(f"{kind}_names", "S1", names, **rows, len_name=33)
        for n, (_, _, kind, nodes) in enumerate(blocks, 1):
            if len(nodes) > 0:
                shape = {f"num_el_in_blk{n}": len(nodes), f"num_nod_per_el{n}": len(nodes[0])}
                put(f"connect{n}", integer, nodes, **shape).elem_type = kind
        for n, (_, _, sides) in enumerate(side_sets, 1):
            for stem, column in zip(("elem", "side"), zip(*sides, strict=True), strict=False):
                put(f"{stem}_ss{n}", integer, column, **{f"num_side_ss{n}": len(sides)})
        for n, (_, _, nodes) in enumerate(node_sets, 1):
            put(f"node_ns{n}", integer, nodes, **{f"num_nod_ns{n}": len(nodes)})
    return path


def learn_from_vtk(folder, kind, nodes, dimension, sides):
    """For an element type: which of its nodes VTK puts in each of its own places, each node's reference coordinates,
    and the nodes of each side. Nodes count from 0."""
    points = np.zeros((nodes, dimension))
    points[:, 0] = range(nodes)  # So that a point tells which node it is.
    side_sets = [(side, f"side{side}", [(1, side)]) for side in range(1, sides + 1)]
    reader = vtkExodusIIReader()
    reader.SetFileName(
        str(write_exodus(folder / "probe.exo", points, [(1, "", kind, [range(1, nodes + 1)])], side_sets))
    )
    reader.UpdateInformation()
    for side in range(sides):
        reader.SetObjectStatus(reader.SIDE_SET, side, 1)
    reader.Update()
    blocks, _, _, _, sets = (reader.GetOutput().GetBlock(n) for n in range(5))

    def nodes_of(grid):
        return [round(x) for x in vtk_to_numpy(grid.GetCell(0).GetPoints().GetData())[:, 0]]

    order = nodes_of(blocks.GetBlock(0))
    reference = np.zeros((nodes, 3))
    reference[order] = np.reshape(blocks.GetBlock(0).GetCell(0).GetParametricCoords(), (nodes, 3))
    return order, reference[:, :dimension], [nodes_of(sets.GetBlock(side)) for side in range(sides)]
