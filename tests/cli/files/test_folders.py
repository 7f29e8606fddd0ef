"""Who may write in an output folder, and what a run keeps there."""

import json
import shutil
import signal
import time
from contextlib import contextmanager

import pytest
from decks import HEAT, WAVE, answer_of
from harness import INPUTS, read_csv

EVERY_5 = {"checkpoint.every": 5}


@contextmanager
def frozen(kiln, command, deck, once, *arguments):
    """A job in `out` that stands still once it has written a file, and is killed at the end."""
    options = ["--backend", "cpu", "--output", "out", *arguments]
    with kiln.start(command, kiln.write("first.yaml", deck), *options) as process:
        try:
            while not (kiln.folder / "out" / once).exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            while process_file(process, "stat").split()[2] != "T":
                time.sleep(0.001)
            yield process
        finally:
            process.kill()


def process_file(process, name):
    with open(f"/proc/{process.pid}/{name}") as file:
        return file.read()


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_second_job_is_refused_and_a_killed_one_blocks_nothing(kiln):
    endless = WAVE.replace("end: 0.2", "end: 1e6") + "checkpoint: {every: 1000000000}\n"
    kiln.run(WAVE, set=EVERY_5)
    (kiln.folder / "out/history.csv").unlink()
    with frozen(kiln, "run", endless, "history.csv", "--restart") as first:
        before = snapshot(kiln.folder / "out")
        for deck, command, arguments, ranks in [
            (WAVE, "run", ["--overwrite"], 2),
            (WAVE, "run", ["--restart"], 1),
            (HEAT, "run", ["--overwrite"], 1),
            (HEAT, "check", [], 1),
            (HEAT, "test", ["--junit", "out/junit.xml"], 1),
            (HEAT + "sweep: {degree: [2]}", "study", [], 1),
        ]:
            refusal = kiln.run(deck, *arguments, command=command, ranks=ranks, status=2).stderr
            assert f"'out' is in use by another job, process {first.pid} on " in refusal
        assert snapshot(kiln.folder / "out") == before
    resumed = kiln.run(WAVE, "--restart")
    assert "at step 20" in resumed.stderr and "warning" not in resumed.stderr and not any(resumed.output.glob(".*"))


def test_a_claim_from_another_machine_is_taken_over_with_a_warning(kiln):
    kiln.write("out/.kiln.lock", "process 12 on another-node")
    assert "Taking over 'out' from process 12 on another-node" in kiln.run(HEAT).stderr


def test_bad_input_leaves_no_folder(kiln):
    kiln.run(HEAT, set={"degree": 0}, output="a/b", status=2)
    assert not (kiln.folder / "a").exists()


def test_a_steady_run_does_not_replace_one_with_checkpoints(kiln):
    output = kiln.run(WAVE, set=EVERY_5).output
    before = snapshot(output)
    assert "--overwrite" in kiln.run(HEAT, ranks=2, status=2).stderr
    kiln.run(HEAT, "--overwrite", set={"materials.all.conductivity": -1}, status=2)
    assert snapshot(output) == before
    steady = kiln.run(HEAT, "--overwrite", set=EVERY_5)
    assert "checkpoint: a run without time steps writes no checkpoints" in steady.stderr
    assert len(steady.history) == 1 and not any(output.glob("checkpoint*"))


def strips(left, right):
    nodes = "".join(f"{n + 1} {n % 3} {n // 3} 0\n" for n in range(6))
    elements = f"1 3 2 {left} 1 1 2 5 4\n2 3 2 {right} 2 2 3 6 5\n"
    return f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n6\n{nodes}$EndNodes\n$Elements\n2\n{elements}$EndElements\n"


def test_a_restart_lists_regions_that_were_swapped(kiln):
    settings = {"mesh": "{file: strips.msh}", "boundaries": "null", **EVERY_5}
    kiln.write("strips.msh", strips(1, 2))
    kiln.run(WAVE, set=settings)
    assert "has changed" not in kiln.run(WAVE, "--restart", set=settings, ranks=2).stderr
    kiln.write("strips.msh", strips(2, 1))
    messages = kiln.run(WAVE, "--restart", set=settings).stderr
    assert all(f"The mesh has changed: the region '{name}' is not where it was" in messages for name in "12")


def test_a_long_history_is_written_once_and_still_resumes(kiln):
    long = {"time.end": 40, "checkpoint.every": 500}
    whole = kiln.run(WAVE, set=long)
    answer, journal = answer_of(whole), whole.output / "checkpoint_history.rows"
    interim, last = sorted(whole.output.glob("*.h5"))
    assert journal.stat().st_size == 3501 * 16 and interim.stat().st_size < 3501 * 16 / 2

    for file in (interim, last):
        shutil.copy(file, kiln.folder)
    assert answer_of(kiln.run(WAVE, "--restart", last.name, set=long, output="alone")) == answer
    bare = kiln.run(WAVE, "--restart", interim.name, set=long, output="bare")
    assert "the history starts anew" in bare.stderr and bare.history == whole.history[3500:]

    # As if the job had been killed while it added rows.
    last.unlink()
    rows = journal.read_bytes()
    journal.write_bytes(rows[:-1])
    assert "missing or damaged" in kiln.run(WAVE, "--restart", set=long, status=2).stderr
    journal.write_bytes(rows + b"torn")
    kiln.run(WAVE, "--restart", set={**long, "checkpoint.every": 100}, ranks=2)
    last.unlink()
    resumed = kiln.run(WAVE, "--restart", set=long)
    assert "at step 3900" in resumed.stderr and answer_of(resumed) == answer
    assert not any(kiln.run(WAVE, "--overwrite").output.glob("checkpoint*"))


def test_a_long_study_writes_in_proportion_to_its_cases_and_resumes(kiln):
    def killed_after(cases):
        shutil.rmtree(kiln.folder / "out", ignore_errors=True)
        # Cases that need more ranks are skipped, which is quick.
        deck = WAVE + f"sweep: {{time.end: [0.02, 1e6], ranks: {[1, *range(2, cases + 1)]}}}"
        with frozen(kiln, "study", deck, f"case_{cases + 1:03}/history.csv", "--repeat", 1) as process:
            return int(process_file(process, "io").split("wchar:")[1].split()[0])

    killed_after(1)  # Compiling writes too.
    assert killed_after(400) < 5 * killed_after(100)

    deck = WAVE + f"sweep: {{time.end: {[0.01, 0.02, 1e6] + [0.01] * 13}}}"
    for _ in range(2):
        shutil.rmtree(kiln.folder / "out/case_003", ignore_errors=True)
        with frozen(kiln, "study", deck, "case_003/history.csv", "--repeat", 1):
            shutil.rmtree(kiln.folder / "out/case_002", ignore_errors=True)
    resumed = kiln.run(kiln.folder / "first.yaml", "--repeat", 1, command="study", status=1)
    assert [row["status"] for row in read_csv(resumed.output / "study.csv")] == ["ok", "ok", "failed"] + ["ok"] * 13
    assert not (resumed.output / "case_002").exists() and not (resumed.output / "study.journal").exists()


@pytest.mark.parametrize("edited", ["strips.msh", "rate.hpp", "nodes.inp"])
def test_a_study_whose_input_was_edited_starts_afresh(kiln, edited):
    nodes = "*NODE\n1, 0, 0\n2, {}, 0\n3, 1, 1\n4, 0, 1\n"
    including = "*INCLUDE, INPUT=nodes.inp\n*ELEMENT, TYPE=CPS4\n1, 1, 2, 3, 4\n"
    kiln.write("strips.msh", including if edited == "nodes.inp" else strips(1, 2))
    kiln.write("nodes.inp", nodes.format(1))
    kiln.write("rate.hpp", "constexpr double rate = 1;\n")
    kiln.write("form.hpp", '#include "rate.hpp"\n')
    shutil.copy(INPUTS / "turing.hpp", kiln.folder)
    # Only the first case runs before the kill, so the second header need never be compiled.
    deck = (INPUTS / "turing.yaml").read_text() + "sweep: {qfunction.file: [turing.hpp, form.hpp]}"
    options = ["--repeat", 1, "--set", "mesh={file: strips.msh}", "--set", "time.end=1e7"]

    def first_words():
        shutil.rmtree(kiln.folder / "out/case_001", ignore_errors=True)
        with frozen(kiln, "study", deck, "case_001/history.csv", *options) as process:
            process.kill()
            return process.stderr.read()

    first_words()
    assert "Resuming" in first_words()
    edits = {"strips.msh": strips(2, 1), "rate.hpp": "constexpr double rate = 2;\n", "nodes.inp": nodes.format(2)}
    kiln.write(edited, edits[edited])
    assert f"starts afresh, because '{'form.hpp' if edited == 'rate.hpp' else 'strips.msh'}' changed" in first_words()
    assert json.loads((kiln.folder / "out/study.json").read_text())["cases"][0]["interruptions"] == 1


def test_a_study_shows_expectations_scaling_and_memory(kiln):
    deck = HEAT + "sweep: {report.error.within: [0.02, 0], ranks: [2, 1]}"
    outcome = kiln.run(deck, "--repeat", 1, set={"report.error.expect": 0}, command="study", ranks=2)
    rows = read_csv(outcome.output / "study.csv")
    assert [(row["status"], row["expectations"]) for row in rows] == [("ok", "met")] * 2 + [("ok", "missed")] * 2
    for two, one in (rows[:2], rows[2:]):
        ratio = float(two["solve_gdofs_per_s"]) / float(one["solve_gdofs_per_s"])
        assert [float(row[key]) for row in (one, two) for key in ("speedup", "parallel_efficiency")] == pytest.approx(
            [1, 1, ratio, ratio / 2]
        )
        assert "cannot count" in outcome.stderr or 1e6 < int(one["peak_host_bytes"]) < 1e10
