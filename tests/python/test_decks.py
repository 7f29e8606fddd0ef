import logging
import os
import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kiln

ROOT = Path(__file__).resolve().parents[2]
ROD = {
    "app": "heat",
    "mesh": {"box": {"elements": [3, 2]}},
    "degree": 2,
    "parameters": {"k": 2},
    "materials": {"all": {"conductivity": "k", "source": 1}},
    "boundaries": {"xmin": {"temperature": 0}},
    "report": {"mean": {"integral": "T"}},
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_dict_with_changes(runtime):
    run = kiln.run(ROD, set={"parameters.k": np.float32(4), "gradient": {"by": ["k"]}}, backend=runtime.backend)
    assert run.report == {"mean": pytest.approx(1 / 12)} and run.gradient == {"mean": {"k": pytest.approx(-1 / 48)}}
    result = run.result()
    x = result.points[:, 0]
    assert result.fields["T"] == pytest.approx(x * (2 - x) / 8, abs=1e-10) and run.output.name == "deck.out"
    kiln.run(ROD, backend=runtime.backend)
    with pytest.raises(kiln.InputError, match="A later run has written"):
        run.result()


def test_a_file(runtime):
    run = kiln.run(ROOT / "inputs/nafems-t3.yaml", backend=runtime.backend, output="there")
    history = run.history()
    assert run.summary["converged"] and {name: history[name][-1] for name in run.report} == run.report


def test_kernels_are_kept_but_edits_are_seen(runtime):
    deck = ROD | {"app": "custom", "qfunction": {"file": "form.hpp", "name": "Form"}}
    changes = {"materials": None, "boundaries": {"xmin": {"u": 0}}, "report.mean.integral": "u"}
    for source in (3, 6):
        body = f"return Integrand{{-{source}.0, at.grad_u}};"
        Path("form.hpp").write_text(f"struct Form {{ auto operator()(const auto& at) const {{ {body} }} }};")
        first, second = (kiln.run(deck, set=changes, backend=runtime.backend) for _ in range(2))
        assert first.report["mean"] == pytest.approx(source / 3) and sum(first.summary["jit"].values()) > 0
        assert second.summary["jit"] == {"compiled": 0, "cached": 0}
        assert second.summary["seconds"]["solve"] <= second.summary["seconds"]["total"]


def test_errors_become_exceptions():
    with pytest.raises(kiln.InputError, match="Did you mean 'degree'"):
        kiln.run(ROD | {"degre": 2})
    with pytest.raises(kiln.SolveError, match="singular"):
        kiln.run(ROD, set={"boundaries": None})
    with pytest.raises(kiln.ExpectationError, match="expected 1 within") as miss:
        kiln.run(ROD, set={"report.mean.expect": 1, "report.mean.within": 0.1})
    assert pickle.loads(pickle.dumps(miss.value)).run.report["mean"] == pytest.approx(1 / 6)
    with pytest.raises(kiln.InputError, match="no-such.yaml"):
        kiln.run("no-such.yaml")


def test_text_stays_text():
    name = 'é: "a" #1 \\ 😀'
    assert list(kiln.run(ROD | {"report": {name: {"integral": "T"}}}).report) == [name]


def test_notices_go_to_the_logger(caplog):
    with caplog.at_level(logging.INFO, "kiln"):
        kiln.run(ROD | {"checkpoint": {"every": 1}})
    warnings = [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]
    assert "unknowns" in caplog.text and len(warnings) == 1 and "writes no checkpoints" in warnings[0]


def test_a_restart():
    deck = ROD | {"time": {"end": 0.2, "step": 0.1}, "checkpoint": {"every": 1}}
    kiln.run(deck)
    later = kiln.run(deck, set={"time.end": 0.4}, restart=True)
    assert later.report == pytest.approx(kiln.run(deck, set={"time.end": 0.4}, overwrite=True).report)


@pytest.mark.parametrize(
    "work",
    [
        f"kiln.run({ROD!r}, set={{'time': {{'end': 1e8, 'step': 1}}}})",
        "kiln.Solver(f, fixed, preconditioner='none', max_iterations=10**9).solve(space.vector())",
    ],
    ids=["deck", "solve"],
)
def test_ctrl_c_stops_it_and_the_next_run_works(work):
    script = f"""
import logging, signal, kiln
signal.signal(signal.SIGINT, signal.default_int_handler)
logging.basicConfig(level=logging.INFO, format="%(message)s")
runtime = kiln.Runtime("cpu")
space = kiln.Space(runtime, kiln.box_mesh(runtime, [500000]))
source = "struct F {{ static constexpr bool is_linear = true; auto operator()(const auto& at) const {{ return Integrand{{1.0, at.grad_u}}; }} }};"
f, fixed = kiln.Operator(space, kiln.QFunction.from_source(runtime, source, "F")), kiln.Constraints(space).fix("xmin", 0)
try:
    print("started", flush=True)
    {work}
except KeyboardInterrupt:
    print(kiln.run({ROD!r}, output="next").report["mean"])
"""  # noqa: E501
    process = subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    try:
        assert process.stdout.readline() == "started\n"
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        os.kill(process.pid, signal.SIGINT)
        assert float(process.communicate(timeout=120)[0]) == pytest.approx(1 / 6)
    finally:
        process.kill()


def test_an_exception_on_one_rank_ends_the_job():
    script = "import kiln; r = kiln.Runtime('cpu'); 1 / r.rank; kiln.box_mesh(r, [4, 4])"
    command = [os.environ.get("KILN_MPIEXEC", "mpirun"), "-n", "2", sys.executable, "-c", script]
    # This process's own start of MPI has left variables that mpirun would take for its parent's.
    ended = subprocess.run(command, env=os.environ, capture_output=True, text=True, timeout=120)
    assert ended.returncode != 0 and "ZeroDivisionError" in ended.stderr


def test_the_manuals_scripts_run(capsys):
    Path("inputs").symlink_to(ROOT / "inputs")
    for script in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
        exec(script, {})
    lines = capsys.readouterr().out.splitlines()
    assert float(lines[1].split()[0]) == pytest.approx(622.2505, abs=0.1) and lines[-1] == "[0.  0.5 1.  1.5 2. ]"


def test_the_example_recovers_the_conductivity():
    example = ROOT / "examples/python/conductivity.py"
    environment = os.environ | {"KILN_TEST_DEVICE": "0"}
    printed = subprocess.check_output([sys.executable, example, "found.png"], text=True, env=environment)
    assert float(printed.split()[-1].rstrip("%.")) < 10 and Path("found.png").stat().st_size > 0
    assert len(example.read_text().splitlines()) < 60
