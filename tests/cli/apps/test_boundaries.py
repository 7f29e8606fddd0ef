"""Boundaries that are named in ways that could mislead."""

import pytest
from harness import INPUTS

COOLED = """app: heat
mesh: {box: {elements: [2, 2]}}
degree: 2
materials:
  all: {conductivity: 1, source: 1}
boundaries:
  all: {flux: -10 * T}
report:
  loss: {integral: 10 * T, over: all faces}
  area: {integral: 1, over: all}
"""


def test_all_faces_is_the_surface_and_all_the_volume(kiln):
    assert kiln.run(COOLED, ranks=2).report == pytest.approx({"loss": 1, "area": 1})


def test_a_group_cannot_stand_by_both_name_and_number(kiln):
    twice = "{xmax: {flux: -T}, 2: {flux: -T}}"
    assert "the same group as 'xmax'" in kiln.run(COOLED, set={"boundaries": twice}, status=2).stderr


def test_conditions_on_no_faces_are_refused(kiln):
    assert "no faces" in kiln.run(COOLED, set={"mesh.box.periodic": "[x, y]"}, status=2, ranks=2).stderr


def test_fixing_a_whole_region_gets_a_notice(kiln):
    slip = {"boundaries": "{1: {temperature: 100}}", "report": "null"}
    assert "this is the region 'steel'" in kiln.run(INPUTS / "pipe.yaml", set=slip).stderr


def test_radiation_from_absolute_zero_asks_for_a_first_guess(kiln):
    radiating = {"boundaries.all.flux": "1 - T^4", "report.loss.integral": "T^4 - 1"}
    assert "`initial`" in kiln.run(COOLED, set=radiating, status=1).stderr
    assert kiln.run(COOLED, set={**radiating, "initial": 1}).report["loss"] == pytest.approx(1)
