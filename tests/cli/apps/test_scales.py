"""What `kiln diff` and `kiln test` measure a difference against."""

import shutil

import h5py
from decks import HEAT


def test_unrelated_components_have_their_own_scales(kiln):
    result = kiln.run(HEAT).output / "solution.vtkhdf"

    def file(name, sizes, components, time=0.0):
        with h5py.File(shutil.copy(result, kiln.folder / name), "r+") as file:
            values = file["VTKHDF/PointData"].pop("T")[:]
            file["VTKHDF/PointData/u"] = values[:, None] * sizes
            file["Kiln"].attrs["time"] = time
            if components:
                file["Kiln/Components"].attrs.create("u", components, dtype=h5py.string_dtype("ascii", len(components)))
            else:
                del file["Kiln/Components"]  # As the first release wrote it.
        return name

    for old, new, small, status in [
        ("separate", "separate", 1e-6, 1),
        ("separate", "separate", 1e-9, 1),
        ("separate", "separate", 1e-13, 0),
        (None, "separate", 1e-6, 1),
        (None, None, 1e-6, 1),
        (None, "separate", 1e-8, 0),
        (None, "related", 1e-6, 0),
    ]:
        files = file("a", [1000, small, 1], old), file("b", [1000 + 1e-6 * 3, -small, 1], new)
        assert ("component 1" in kiln("diff", *files, status=status).stdout) or status == 0
    later = kiln("diff", file("a", [1, 1], None, 0.5), file("b", [1, 1], None, 0.75), ranks=2)
    assert "The times differ: 'a' is at 0.5 and 'b' at 0.75" in later.stdout
    assert "times" not in kiln("diff", "a", "a").stdout
