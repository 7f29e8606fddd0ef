"""Mini-apps that were built against a moved install, which is gone by now, have all that `kiln` has."""

import json
import os
import re
import shutil
import signal
import time
from dataclasses import replace
from pathlib import Path

import pytest
from decks import HEAT
from harness import INPUTS, ROOT, Kiln, finish, read_csv

BUILT = Path(os.environ["KILN_OUTSIDE"])
MOUND = ROOT / "examples/aquifer/mound.yaml"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture
def aquifer(tmp_path):
    return Kiln(tmp_path, program=BUILT / "aquifer")


@pytest.fixture
def my_heat(tmp_path):
    return Kiln(tmp_path, program=BUILT / "my_heat")


@pytest.fixture
def resin(tmp_path):
    return Kiln(tmp_path, program=BUILT / "resin")


def wait_for(file, process):
    while not file.exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def test_tutorial_is_the_example():
    def lines(text):
        return [line for line in text.splitlines() if line]

    for language, name in [("cpp", "aquifer.cpp"), ("cmake", "CMakeLists.txt"), ("yaml", "mound.yaml")]:
        assert lines("".join(blocks("mini-app-tutorial.md", language))) == lines((MOUND.parent / name).read_text())


def test_example_stops_and_resumes_with_the_same_bits(aquifer):
    same = {"reproducible": "true"}
    whole = aquifer.run(MOUND, set=same, ranks=2, output="whole")
    assert whole.summary["ranks"] == 2 and whole.summary["steps"] == 60
    assert aquifer.run(MOUND, "--wall-time", 1e-6, set=same, ranks=2, status=3).summary["steps"] == 1
    resumed = aquifer.run(MOUND, "--restart", set=same)
    assert resumed.history == whole.history
    aquifer("diff", "whole/solution.vtkhdf", "out/solution.vtkhdf", "--rtol", 0)


def test_example_passes_test_check_and_study(aquifer):
    assert "1 passed" in aquifer.run(MOUND, command="test", ranks=2).stdout
    aquifer.run(MOUND, command="test", set={"materials.all.conductivity": "1.01 * K"}, status=1)

    # A check takes one step, however many the deck has.
    checked = aquifer.run(MOUND, command="check", set={"time.step": 0.01}, timeout=300)
    assert json.loads((checked.output / "forecast.json").read_text())["dofs"] == 81

    rows = read_csv(aquifer.run(MOUND, "--repeat", 1, command="study").output / "study.csv")
    assert float(rows[-1]["time_order.error"]) == pytest.approx(2, abs=0.2)


def test_messages_name_the_program_and_its_keys(aquifer):
    assert "aquifer [OPTIONS]" in aquifer("--help").stdout
    assert "'aquifer run DECK'" in aquifer(status=2).stderr
    assert "See aquifer run --help" in aquifer("run", status=2).stderr
    unstored = aquifer.run(MOUND, command="test", set={"compare.file": "absent.vtkhdf"}, status=2)
    assert "`aquifer test --refresh`" in unstored.stdout
    assert "Did you mean 'solver'?" in aquifer.run(MOUND, set={"solvr.tolerance": 0.1}, status=2).stderr
    assert "aquifer" in aquifer.run(HEAT, status=2).stderr
    assert "Kernel cache" in aquifer("info").stdout


def test_copy_of_the_heat_app_gives_what_kiln_gives(my_heat):
    deck, same = INPUTS / "pipe.yaml", {"reproducible": "true"}
    assert my_heat.run(deck, set=same, ranks=2).report == Kiln(my_heat.folder).run(deck, set=same, output="kiln").report


def test_app_with_its_own_key_and_loop(resin):
    deck = blocks("driver.md", "yaml")[0]
    assert "1 passed" in resin.run(deck, command="test", ranks=2).stdout
    assert "Did you mean 'rate'?" in resin.run(deck, set={"rte": 1}, status=2).stderr
    assert "materials" in resin.run(deck, set={"materials.all.rate": 1}, status=2).stderr


def test_signal_ends_with_a_checkpoint(resin):
    deck = resin.write("long.yaml", blocks("driver.md", "yaml")[0])
    with resin.start("run", deck, "--backend", "cpu", "--set", "time.end=1e9") as process:
        wait_for(resin.folder / "long.out/history.csv", process)
        process.send_signal(signal.SIGUSR1)
        assert "--restart continues" in finish(process, status=3).stderr
    assert list((resin.folder / "long.out").glob("checkpoint_*.h5"))


def test_study_resumes_only_with_the_same_build(resin):
    deck = resin.write("long.yaml", blocks("driver.md", "yaml")[0] + "sweep: {time.end: [60, 1e9]}")

    def resumes(program):
        history = resin.folder / "long.out/case_002/history.csv"
        history.unlink(missing_ok=True)
        with replace(resin, program=program).start("study", deck, "--backend", "cpu", "--repeat", 1) as process:
            wait_for(history, process)
            process.kill()
            return "Resuming" in process.communicate()[1]

    copy = Path(shutil.copy(resin.program, resin.folder))
    assert not resumes(resin.program) and resumes(copy)
    with copy.open("ab") as file:
        file.write(b"another build")
    assert not resumes(copy)
