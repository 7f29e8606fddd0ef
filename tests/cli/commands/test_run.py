"""What `kiln run` does for every app: reports, summaries, messages and exit statuses."""

import pytest
from harness import INPUTS, PROGRAM

# T = x (2 - x) exactly.
BAR = """app: heat
mesh:
  box: {elements: [2]}
degree: 4
materials:
  all: {conductivity: 1, source: 2}
boundaries:
  xmin: {temperature: 0}
solver:
  preconditioner: jacobi
report:
  mean: {integral: T}
"""


def test_each_kind_of_report(kiln):
    reports = "{a: {l2_norm: T}, b: {min: T}, c: {max: T}, d: {probe: T_x, at: [0.3]}, e: {integral: T, over: xmax}}"
    run = kiln.run(BAR, set={"report": reports}, ranks=3)
    assert run.report == pytest.approx({"a": (8 / 15) ** 0.5, "b": 0, "c": 1, "d": 1.4, "e": 1})
    assert {name: float(value) for name, value in run.history[0].items()} == {"time": 0, **run.report}
    assert (run.summary["elements"], run.summary["dofs"], run.summary["steps"]) == (2, 9, 0)
    assert (run.output / "solution.vtkhdf").exists()


def test_changed_numbers_compile_nothing(kiln):
    kiln.run(BAR)
    run = kiln.run(BAR, set={"parameters.k": 4, "materials.all.conductivity": "k / 2", "mesh.box.elements": [5]})
    assert run.report["mean"] == pytest.approx(1 / 3)
    assert run.summary["jit"]["compiled"] == 0


def test_results_go_beside_the_user_by_default(kiln):
    kiln("run", "--set", "output.fields=false", kiln.write("decks/my bar.yaml", BAR), "--backend", "cpu")
    assert {path.name for path in (kiln.folder / "my bar.out").iterdir()} == {"history.csv", "summary.json"}


def test_a_missed_expectation_or_a_nan_exits_1(kiln):
    run = kiln.run(BAR, set={"report.mean.expect": 0.7, "report.mean.within": 0.01}, status=1)
    assert "deck.yaml:12: report.mean: expected 0.7 within 0.01, but found 0.666" in run.stderr
    run = kiln.run(BAR, set={"report.mean": "{integral: sqrt(-1 - T), expect: 0, within: 1e300}"}, status=1)
    assert run.report["mean"] is None


def test_a_failed_solve_leaves_nothing_that_passes_for_a_result(kiln):
    kiln.run(BAR)
    run = kiln.run(BAR, set={"solver.max_iterations": 1}, status=1, ranks=2)
    assert run.stderr.count("error:") == 1 and "heat solve" in run.stderr
    assert not run.summary["converged"] and not run.report and not (run.output / "solution.vtkhdf").exists()
    run = kiln.run(BAR, set={"solver.max_iterations": 1, "time": "{end: 1, step: 0.5}"}, status=1)
    assert "Step 1 of 2" in run.stderr


MISTAKES = [
    ("preconditioner:", "tolerence:", ["deck.yaml:10", "Did you mean 'tolerance'"]),
    ("report:", "solver:", ["deck.yaml:11", "repeated", "line 9"]),
    ("degree: 4", "degree: 2.5", ["deck.yaml:4", "whole number"]),
    ("degree: 4", "degree: 4\ntime: {end: 1, step: .nan}", ["deck.yaml:5", "time.step", "finite"]),
    ("degree: 4", "degree: 4\ntime: {end: 1, step: 1e-300}", ["deck.yaml:5", "steps"]),
    ("xmin", "xmim", ["deck.yaml:8", "Did you mean 'xmin'"]),
    ("app: heat", "app: haet", ["deck.yaml:1", "Did you mean 'heat'"]),
    ("app: heat", "ap: heat", ["deck.yaml:1", "Did you mean 'app'"]),
    ("source: 2", "source: max(x, 1)", ["deck.yaml:6", "quotes"]),
    ("source: 2", "source: 2 * Y", ["deck.yaml:6", "column 5", "unknown name 'Y'"]),
    ("conductivity: 1", "conductivity: -1", ["deck.yaml:6", "above 0"]),
    ("conductivity: 1", "conductivity: 0", ["deck.yaml:6", "above 0"]),
    ("temperature: 0", "temperature: 0, flux: 1", ["deck.yaml:8", "both"]),
    ("integral: T", "probe: T, at: [3]", ["deck.yaml:12", "report.mean.at"]),
    ("integral: T", "integral: T, expect: 1", ["deck.yaml:12", "within", "missing"]),
    ("box: {elements: [2]}", "file: absent.msh", ["deck.yaml:3", "absent.msh"]),
    ("[2]}", "[2]}\n  map: [abs(x - 0.5)]", ["deck.yaml:4", "mesh.map"]),
]


@pytest.mark.parametrize(("sound", "wrong", "phrases"), MISTAKES, ids=[wrong for _, wrong, _ in MISTAKES])
def test_bad_input_gets_one_message_and_writes_nothing(kiln, sound, wrong, phrases):
    run = kiln.run(BAR.replace(sound, wrong), status=2, ranks=2)
    assert run.stderr.count("error:") == 1
    assert [phrase for phrase in phrases if phrase not in run.stderr] == []
    assert not run.output.exists()


def test_a_coefficient_that_is_partly_negative_gets_a_warning(kiln):
    run = kiln.run(BAR.replace("conductivity: 1", "conductivity: x - 0.3"), set={"solver": "null"}, ranks=3)
    assert run.stderr.count("deck.yaml:6: materials.all.conductivity: this should be above 0, but is not in 1 of") == 1


def test_each_element_has_exactly_one_material(kiln):
    pipe = INPUTS / "pipe.yaml"
    run = kiln.run(pipe, set={"materials.foam": "null"}, status=2, ranks=3)
    assert "of 'foam' have no material" in run.stderr and "all, steel, foam" in run.stderr
    assert "'steel' and 'all' share" in kiln.run(pipe, set={"materials.all.conductivity": 1}, status=2).stderr
    assert "Did you mean 'steel'" in kiln.run(pipe, set={"materials.steal.conductivity": 1}, status=2).stderr


def test_an_unusable_output_folder_is_found_before_the_solve(kiln):
    kiln.write("taken", "")
    run = kiln.run(BAR, output="taken/out", status=1, ranks=2)
    assert run.stderr.count("error:") == 1 and "taken/out" in run.stderr and "residual" not in run.stdout


def test_mistakes_on_the_command_line(kiln):
    assert "Did you mean 'run'" in kiln("rum", status=2).stderr
    assert "DECK" in kiln("run", status=2).stderr
    assert "auto, cpu, cuda" in kiln("run", kiln.write("deck.yaml", BAR), "--backend", "gpu", status=2).stderr
    assert kiln("run", "--help", ranks=2).stdout.count("--backend") == 1


def test_an_error_on_one_rank_alone_ends_the_job(kiln):
    sound = ["run", kiln.write("deck.yaml", BAR)]
    run = kiln(*sound, ":", "-n", 1, PROGRAM, *sound, "--backend", "gpu", ranks=2, status=2, timeout=60)
    assert "error on rank 2: --backend" in run.stderr
