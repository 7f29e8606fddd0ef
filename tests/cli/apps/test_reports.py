"""Reactions, normals, sides, lines and relative tolerances."""

import math

import pytest
from harness import ROOT, read_csv

DECKS = ROOT / "tests/cli/data/checks"

# T = 300 + 1e7 x y in a foil of 2 by 1 mm, so the flux varies along each side and jumps at each corner.
FOIL = """app: heat
mesh: {box: {elements: [3, 2], upper: [0.002, 0.001]}}
degree: 2
materials: {all: {conductivity: 40}}
boundaries: {all: {temperature: 300 + 1e7 * x * y}}
report:
  left: {reaction: T, over: xmin}
  right: {reaction: T, over: xmax}
  bottom: {reaction: T, over: ymin}
  top: {reaction: T, over: ymax}
"""

# T = 300 + 5 t + 5e5 x^2 exactly. No heat crosses xmin, where the rate term cancels the rest of the residual.
WARMING = """app: heat
mesh: {box: {elements: [3, 2], upper: [0.002, 0.001]}}
degree: 2
materials: {all: {conductivity: 20, capacity: 4e6}}
boundaries: {xmin: {temperature: 300 + 5 * t + 5e5 * x^2}, xmax: {temperature: 300 + 5 * t + 5e5 * x^2}}
initial: 300 + 5e5 * x^2
time: {end: 0.4, step: 0.1}
checkpoint: {every: 2}
report:
  left: {reaction: T, over: xmin}
  right: {reaction: T, over: xmax}
"""


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("deck", ["reaction", "inner-circle"])
def test_decks_meet_their_exact_values(on_backend, deck, ranks):
    run = on_backend.run(DECKS / f"{deck}.yaml", ranks=ranks)
    assert run.summary["expectations"] and "warning" not in run.stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_groups_that_meet_get_their_own_reactions(on_backend, ranks):
    exact = {"left": -200, "right": 200, "bottom": -800, "top": 800}
    assert on_backend.run(FOIL, ranks=ranks).report == pytest.approx(exact, rel=1e-6)


def test_groups_that_meet_along_edges(kiln):
    brick = {"mesh.box": "{elements: [2, 2, 2], upper: [0.002, 0.001, 0.5]}", "report.end": "{reaction: T, over: zmax}"}
    exact = {"left": -100, "right": 100, "bottom": -400, "top": 400, "end": 0}
    assert kiln.run(FOIL, set=brick, ranks=3).report == pytest.approx(exact, abs=1e-3)


def test_reactions_add_up_to_the_source(kiln):
    report = kiln.run(FOIL, set={"materials.all.source": 1e9, "report.whole": "{reaction: T}"}).report
    assert report.pop("whole") == pytest.approx(-2000, rel=1e-7)
    assert sum(report.values()) == pytest.approx(-2000, rel=1e-7)


def test_transient_reactions_include_the_rate_from_time_zero(on_backend):
    history = on_backend.run(WARMING).history
    assert [float(row["right"]) for row in history] == pytest.approx([40] * 5, abs=1e-4)
    assert [float(row["left"]) for row in history] == pytest.approx([0] * 5, abs=1e-4)


def test_reactions_keep_their_bits_across_a_restart(kiln):
    deck = WARMING.replace("initial: 300 + 5e5", "initial: 300 + 1e5") + "reproducible: true\n"
    whole = kiln.run(deck, output="whole")
    kiln.run(deck, set={"time.end": 0.2})
    assert kiln.run(deck, "--restart", ranks=3).history == whole.history
    assert kiln.run(deck, "--restart").report == whole.report  # With no step left to take.


def test_a_wave_reaction_includes_inertia(on_backend):
    deck = """{app: wave, mesh: {box: {elements: [2]}}, degree: 6, materials: {all: {speed: 1}},
      boundaries: {all: {u: sin(x) * cos(t)}}, initial: {u: sin(x)}, time: {end: 1, step: 0.001},
      output: {report_every: 250}, report: {pull: {reaction: u, over: xmax}}}"""
    history = on_backend.run(deck).history
    exact = [math.cos(1) * math.cos(k / 4) for k in range(5)]
    assert [float(row["pull"]) for row in history] == pytest.approx(exact, abs=1e-5)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_load_on_an_inner_surface_has_the_normal_of_its_side(kiln, ranks):
    # The core's normal is (x, y), so 2 pi enters along the ring.
    ring = {"boundaries.ring": "{flux: x * normal_x + y * normal_y, side: core}", "report": "{out: {reaction: T}}"}
    report = kiln.run(DECKS / "inner-circle.yaml", set=ring, ranks=ranks).report
    assert report["out"] == pytest.approx(-3 * math.pi, rel=1e-3)


def test_an_inner_surface_without_a_side_gets_a_warning(kiln):
    sideless = {"report.from_shell": "{integral: T_x * normal_x + T_y * normal_y, over: ring}"}
    stderr = kiln.run(DECKS / "inner-circle.yaml", set=sideless).stderr
    assert "report.from_shell: 'ring' is an inner surface" in stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_line_is_written(on_backend, ranks):
    line = "{'=T, K': {line: T, from: [0, 0], to: [0.002, 0.001], points: 5}}"
    rows = read_csv(on_backend.run(FOIL, set={"report": line}, ranks=ranks).output / "=T, K.csv")
    assert list(rows[0]) == ["distance", "x", "y", "'=T, K"]
    assert float(rows[-1]["distance"]) == pytest.approx(math.hypot(0.002, 0.001))
    assert [float(row["'=T, K"]) for row in rows] == pytest.approx([300 + 20 * (k / 4) ** 2 for k in range(5)])


def test_a_tolerance_may_be_relative(kiln):
    near = {"report.left.expect": -200.1, "report.left.within": "0.1%"}
    assert kiln.run(FOIL, set=near).summary["expectations"]["left"]["within"] == pytest.approx(0.2001)
    assert "report.left" in kiln.run(FOIL, set={**near, "report.left.expect": -200.3}, status=1).stderr


def test_test_and_study_judge_reactions_and_write_lines(kiln):
    deck = FOIL + "  error_line: {line: T, from: [0, 0], to: [0.002, 0.001], points: 3}\n"
    near = {"report.left.expect": -200.1, "report.left.within": "0.1%"}
    tested = kiln.run(deck, command="test", set=near)
    assert "1 passed" in tested.stdout and len(read_csv(tested.output / "deck/error_line.csv")) == 3
    far = {**near, "report.left.expect": -200.3}
    assert "expected -200.3 within 0.2003" in kiln.run(deck, command="test", set=far, status=1).stdout

    sweep = "sweep: {materials.all.conductivity: [40, 80], mesh.refine: [0, 1]}"
    folder = kiln.run(deck + sweep, "--repeat", 1, command="study", set=near, output="study").output
    rows = read_csv(folder / "study.csv")
    assert [float(row["report.left"]) for row in rows] == pytest.approx([-200, -200, -400, -400])
    assert [row["expectations"] for row in rows] == ["met", "met", "missed", "missed"]
    assert float(read_csv(folder / "case_004/error_line.csv")[1]["error_line"]) == pytest.approx(305)


def test_element_size_is_that_of_a_square_of_the_same_area(on_backend):
    # The elements are 0.25 and 0.75 wide, and 4 high.
    deck = """app: heat
mesh: {box: {elements: [2, 1], upper: [1, 4]}, map: ["if(x < 0.5, x / 2, 1.5 * x - 0.5)", y]}
degree: 2
materials: {all: {conductivity: element_size, source: element_size}}
boundaries: {ymin: {temperature: 0}}
solver: {preconditioner: jacobi}
report:
  narrow: {probe: element_size, at: [0.1, 1]}
  wide: {probe: element_size, at: [0.5, 1]}
  along_top: {integral: element_size, over: ymax}
  heat: {reaction: T}
"""
    mean = 0.25 + 0.75 * math.sqrt(3)
    expected = {"narrow": 1, "wide": math.sqrt(3), "along_top": mean, "heat": -4 * mean}
    assert on_backend.run(deck, ranks=2).report == pytest.approx(expected)
    start = {"initial": "element_size", "time": "{end: 1, step: 1}", "report": "{top: {max: T}}"}
    assert float(on_backend.run(deck, set=start).history[0]["top"]) == pytest.approx(math.sqrt(3))
    assert on_backend.run(FOIL, set={"parameters.element_size": 7, "report": "{a: {max: element_size}}"}).report == {
        "a": 7
    }


def test_a_parameter_hides_a_normal(kiln):
    hidden = {"parameters": "{normal_x: 7}", "report": "{a: {max: normal_x}, b: {max: normal_x, over: xmin}}"}
    assert kiln.run(FOIL, set=hidden).report == {"a": 7, "b": 7}


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("report.r", "{reaction: T, over: ring}", "'T' is not fixed on 'ring'"),
        ("report.r", "{reaction: T_x, over: out}", "report.r.reaction"),
        ("report.r", "{integral: normal_x}", "no face here"),
        ("boundaries.out.temperature", "normal_y", "no face here"),
        ("boundaries.out.temperature", "element_size", "temperature: a fixed value cannot use element_size"),
        ("report.r", "{integral: T, over: out, side: core}", "'core' does not touch"),
        ("report.r", "{integral: T, over: ring, side: all}", "lies on both sides"),
        ("boundaries.ring", "{flux: 1, side: cor}", "no region 'cor'"),
        ("report.r", "{integral: T, expect: 0, within: 1%}", "absolute tolerance"),
        ("report", "{../up: {line: T, from: [0, 0], to: [1, 0]}}", "that of its file"),
        ("report.History", "{line: T, from: [0, 0], to: [1, 0]}", "the run's own file"),
        ("report", "{r: {line: T, from: [0, 0], to: [3, 0]}}", "outside the mesh"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(kiln, key, value, cause):
    run = kiln.run(DECKS / "inner-circle.yaml", set={key: value}, status=2, ranks=2)
    assert cause in run.stderr and not run.output.exists()


@pytest.mark.parametrize("ranks", [1, 3])
def test_inverted_elements_are_named(kiln, ranks):
    # det F = 1 - 1.05 y is negative at the upper nodes, but at no quadrature point.
    deck = """
    app: elasticity
    mesh: {box: {elements: [3, 1]}}
    degree: 1
    materials: {all: {model: neo_hookean, young: 1, poisson: 0.3}}
    boundaries: {all: {ux: -1.05 * x * y, uy: 0}}
    """
    warning = kiln.run(deck, ranks=ranks).stderr
    assert "are inverted" in warning and "det F = -0.05" in warning


# Newton's path through inverted states is chaotic, so its ending depends on how the processor rounds.
def test_a_half_turn_is_right_or_says_that_it_is_not(on_backend):
    run = on_backend.run(DECKS / "half-turn.yaml", status=None)
    if run.status != 0:
        assert run.status == 1 and "The elasticity solve failed" in run.stderr
    elif run.report["least_J"] < 0:
        assert "inverted" in run.stderr and f"det F = {run.report['least_J']:.3g}" in run.stderr
    else:
        assert abs(run.report["mid_angle_over_a"]) == pytest.approx(0.5, abs=1e-3)


def test_a_sound_twist_gets_no_warning(kiln):
    assert "inverted" not in kiln.run(DECKS / "half-turn.yaml", set={"parameters.a": 0.5}).stderr
