"""Problems whose residual says little of their error, or that iteration cannot solve. Each deck has its answer."""

import h5py
import pytest
from harness import ROOT

DECKS = ROOT / "tests/cli/data/hard-solves"
SOLVABLE = sorted(deck for deck in DECKS.glob("*.yaml") if "expect" in deck.read_text())

# Kirchhoff's theory gives the middle of a clamped square plate a deflection of 0.00126532 q a^4 / D.
PLATE = """app: elasticity
parameters: {h: 1 / 500, E: 2.1e11, nu: 0.3, q: 40, D: E * h^3 / (12 * (1 - nu^2))}
mesh: {box: {elements: [10, 10, 1], upper: [1, 1, h]}}
degree: 3
materials: {all: {young: E, poisson: nu}}
boundaries: {xmin: &clamp {ux: 0, uy: 0, uz: 0}, xmax: *clamp, ymin: *clamp, ymax: *clamp, zmin: {pressure: q}}
report: {sag: {probe: uz * D / q, at: [0.5, 0.5, h / 2], expect: 0.00126532, within: 2%}}
output: {fields: false}
"""


@pytest.mark.parametrize("ranks", [1, 3])
def test_each_deck_gives_its_answer_without_a_warning(on_backend, ranks):
    outcome = on_backend("test", *SOLVABLE, "--backend", on_backend.backend, ranks=ranks)
    assert "10 passed" in outcome.stdout and "warning" not in outcome.stderr


def test_a_thin_plate_is_solved_with_the_default_settings(on_backend):
    run = on_backend.run(PLATE)
    assert "a direct solver takes over" in run.stderr and "warning" not in run.stderr


def test_a_weight_that_nothing_holds_is_refused(kiln):
    assert "do not balance" in kiln.run(DECKS / "unsupported-weight.yaml", status=1).stderr


def test_an_answer_beyond_double_precision_is_not_given_quietly(kiln):
    settings = {"parameters.h": 1e-6, "report": "null"}
    process = kiln.start("run", DECKS / "thin-beam.yaml", *(f"--set={key}={value}" for key, value in settings.items()))
    _, message = process.communicate(timeout=600)
    assert (process.returncode == 0 and "may be wrong" in message) or (process.returncode == 1 and "failed" in message)


def test_the_direct_solver_has_the_same_bits_on_any_ranks(on_backend):
    def bits(ranks):
        settings = {"reproducible": "true", "solver.preconditioner": "direct"}
        run = on_backend.run(DECKS / "helmholtz.yaml", set=settings, ranks=ranks, output=f"on{ranks}")
        assert run.summary["linear_iterations"] <= 5
        with h5py.File(run.output / "solution.vtkhdf") as file:
            return file["VTKHDF/PointData/u"][()].tobytes()

    assert bits(1) == bits(3)


def test_a_column_buckles_in_reproducible_mode_too(kiln):
    assert kiln.run(DECKS / "buckled-column.yaml", set={"reproducible": "true"}).report["tip"] == pytest.approx(
        0.789, abs=0.01
    )


def test_the_direct_solver_refuses_a_problem_past_its_limit(kiln):
    settings = {"mesh.box.elements": "[5000001]", "solver.preconditioner": "direct"}
    assert "at most 5,000,000" in kiln.run(DECKS / "stiff-layer.yaml", set=settings, status=2).stderr


def test_a_failed_solve_gives_its_count_and_advice_that_fits(kiln):
    few = {"solver.max_iterations": 7, "solver.preconditioner": "jacobi"}
    assert kiln.run(DECKS / "stiff-film.yaml", set=few, status=1).summary["linear_iterations"] == 7
    # The step fails, and so do its halves, down to 1/1024 of it.
    assert kiln.run(DECKS / "steel-bar.yaml", set=few | {"time.step": 1}, status=1).summary["linear_iterations"] >= 7
    run = kiln.run(DECKS / "far-guess.yaml", set={"materials.all.source": "100 * exp(T)", "initial": 0}, status=1)
    assert "first guess" in run.stderr and "time step" not in run.stderr
