"""`kiln study`."""

import json
import signal
import time

import pytest
from decks import HEAT, WAVE
from harness import INPUTS, read_csv

BAKEOFF = """
app: bakeoff
problem: bp3
mesh: {box: {elements: [1, 1, 1]}}
degree: 2
sweep: {nodes_per_rank: [512, 1728]}
"""


def study(kiln, deck, *arguments, repeat=1, **options):
    outcome = kiln.run(deck, "--repeat", repeat, *arguments, command="study", **options)
    return outcome, json.loads((outcome.output / "study.json").read_text())


def plots(outcome):
    return {file.stem for file in outcome.output.glob("*.pdf")}


def test_convergence_orders_are_degree_plus_one(kiln):
    outcome, record = study(kiln, INPUTS / "studies/convergence.yaml", set={"sweep.degree": [1, 2]})
    for row in record["cases"]:
        if row["mesh.refine"] == 0:
            assert "order.error" not in row
        elif row["mesh.refine"] >= 2:
            assert row["order.error"] == pytest.approx(row["degree"] + 1, abs=0.1)
    table = read_csv(outcome.output / "study.csv")
    assert [float(row["report.error"]) for row in table] == [row["report.error"] for row in record["cases"]]
    assert table[0]["version"] and table[0]["device"] and table[0]["backend"] == "cpu"
    assert plots(outcome) == {"convergence", "throughput-solve"}


def test_order_in_time(kiln):
    exact = {"initial": "{u: 1}", "materials.all.source": "-cos(t)", "report": "{miss: {l2_norm: u - cos(t)}}"}
    _, record = study(kiln, WAVE + "sweep: {time.step: [0.02, 0.01]}", set={"boundaries": "null", **exact})
    assert record["cases"][1]["time_order.miss"] == pytest.approx(2, abs=0.01)


def test_ranks_and_failures(kiln):
    deck = HEAT.replace("error", "'=a,\"é\" $'") + "sweep: {solver.max_iterations: [1, 100, -3], ranks: [1, 2, 4]}"
    outcome, record = study(kiln, deck, repeat=2, ranks=2, status=1)
    rows = read_csv(outcome.output / "study.csv")
    failed = ["failed", "failed", "skipped"]
    assert [row["status"] for row in rows] == [*failed, "ok", "ok", "skipped", *failed]
    assert "max_iterations" in rows[6]["message"] and float(rows[4]['report.=a,"é" $']) < 0.02
    one, two = record["cases"][3:5]
    assert one["reduce_seconds"] == 0 < two["reduce_seconds"] and two["halo_seconds"] > 0
    assert two["solve_gdofs_per_s_min"] < two["solve_gdofs_per_s"] < two["solve_gdofs_per_s_max"]
    assert plots(outcome) == {"scaling-solve"}


def test_bakeoff_figures(on_backend):
    outcome, record = study(on_backend, BAKEOFF)
    assert [row["dofs"] for row in record["cases"]] == [9**3, 13**3]
    for row in record["cases"]:
        assert row["bandwidth_share"] == pytest.approx(row["gb_per_s"] / row["peak_gb_per_s"])
        # Each unknown is read and written at least once, and takes some arithmetic.
        assert min(row["gb_per_s"], row["gflop_per_s"]) > 16 * row["operator_gdofs_per_s"]
        assert on_backend.backend == "cpu" or (row["registers"] > 0 and 0 < row["occupancy"] <= 1)
    assert plots(outcome) == {"throughput-operator", "throughput-cg", "roofline"}


def test_baseline(kiln):
    deck = HEAT + "sweep: {degree: [2]}"
    _, record = study(kiln, deck, output="first")
    row = record["cases"][0]
    speed = row["solve_gdofs_per_s"]

    def baseline(worst, median):
        row.update(solve_gdofs_per_s_min=worst * speed, solve_gdofs_per_s=median * speed)
        return ["--baseline", kiln.write("baseline.json", json.dumps(record))]

    assert "Slower than the baseline" in study(kiln, deck, *baseline(1e6, 1e6), status=1)[0].stderr
    assert study(kiln, deck, *baseline(1e-6, 1e6))[1]["cases"][0]["solve_gdofs_per_s_ratio"] < 1, "within its noise"
    row["degree"] = 3
    assert "none of this study's cases" in study(kiln, deck, *baseline(1, 1), status=2)[0].stderr
    assert "would overwrite" in study(kiln, deck, "--baseline", "out/study.json", status=2)[0].stderr
    assert "not a study.json" in study(kiln, deck, "--baseline", "deck.yaml", status=2)[0].stderr


def test_interrupted_study_resumes_and_gives_up_on_a_fatal_case(kiln):
    deck = kiln.write("long.yaml", WAVE + "sweep: {time.end: [0.1, 1e6, 0.2]}")
    history, first_rows = kiln.folder / "out/case_002/history.csv", []
    for _ in range(2):
        history.unlink(missing_ok=True)
        with kiln.start("study", deck, "--backend", "cpu", "--output", "out", "--repeat", 1) as process:
            while not history.exists():
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(signal.SIGKILL)
        first_rows.append(json.loads((kiln.folder / "out/study.json").read_text())["cases"][0])
    outcome, record = study(kiln, deck, status=1)
    assert "Resuming" in outcome.stderr and [row["status"] for row in record["cases"]] == ["ok", "failed", "ok"]
    assert first_rows == [record["cases"][0]] * 2, "the first case was timed only once"


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ("", "a study needs this"),
        ("sweep: {mesh: {refine: [0, 1]}}", "with dots"),
        ("sweep: {degree: []}", "at least one value"),
        ("sweep: {ranks: [0]}", "sweep.ranks"),
        ("sweep: {degre: [1, 2]}", "Did you mean 'degree'?"),
    ],
)
def test_bad_sweeps(kiln, sweep, cause):
    assert cause in kiln.run(HEAT + sweep, command="study", status=2).stderr
