"""Checkpoints, restarts, signals and failed writes."""

import json
import os
import random
import resource
import shutil
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import pytest
from decks import COOLING, HEAT, WAVE, answer_of, hash_of
from harness import ROOT, Kiln, Outcome, finish, wait_for

FORMAT_1 = ROOT / "tests/cli/data/format-1"
EVERY_5 = {"checkpoint.every": 5}


def checkpoints(folder):
    return sorted(int(file.stem.split("_")[1]) for file in folder.glob("checkpoint_*.h5"))


def children_of(id):
    return [int(child) for child in Path(f"/proc/{id}/task/{id}/children").read_text().split()]


def job_of(process):
    """The launcher and its ranks. MPICH starts those through a proxy."""
    ids = [process.pid]
    for child in children_of(process.pid):
        ids += children_of(child) if Path(f"/proc/{child}/comm").read_text() == "hydra_pmi_proxy\n" else [child]
    return ids


def signal_all(ids, number):
    for id in ids:
        os.kill(id, number)


@contextmanager
def endless(kiln, output, rows, *arguments, ranks=1):
    """A wave run that has written so many rows of its history."""
    deck, history = kiln.write("deck.yaml", WAVE), kiln.folder / output / "history.csv"
    options = ["--backend", kiln.backend, "--output", output, "--set", "time.end=1e6", *arguments]
    with kiln.start("run", deck, *options, ranks=ranks) as process:
        try:
            wait_for(lambda: history.exists() and history.read_text().count("\n") > rows, process)
            yield process
        finally:
            if process.poll() is None:
                signal_all(reversed(job_of(process)), signal.SIGKILL)


@pytest.mark.parametrize("deck", [COOLING + "reproducible: true", WAVE], ids=["heat", "wave"])
def test_20_steps_equal_7_6_7_on_other_rank_counts(on_backend, deck):
    whole = on_backend.run(deck, output="whole")
    first, second = (4, 3) if on_backend.backend == "cpu" else (2, 3)
    on_backend.run(deck, set={"time.end": 0.07, **EVERY_5}, ranks=first)
    middle = on_backend.run(deck, "--restart", set={"time.end": 0.13, **EVERY_5}, ranks=second)
    assert "at step 7" in middle.stderr and "time.end was 0.07, and is now 0.13" in middle.stderr
    parts = on_backend.run(deck, "--restart", set=EVERY_5)
    assert answer_of(parts) == answer_of(whole) and len(parts.history) == 21
    assert checkpoints(parts.output) == [15, 20]
    assert answer_of(on_backend.run(deck, "--restart", set=EVERY_5)) == answer_of(whole), "nothing was left to do"


def test_two_elements_on_five_ranks(kiln):
    two = {"mesh.box.elements": [2, 1], "reproducible": "true", **EVERY_5}
    kiln.run(COOLING, set={**two, "time.end": 0.1}, ranks=5)
    assert answer_of(kiln.run(COOLING, "--restart", set=two, ranks=5)) == answer_of(
        kiln.run(COOLING, set=two, output="one")
    )


def test_checkpoint_from_the_gpu_resumes_on_the_cpu(gpu):
    cpu = Kiln(gpu.folder)
    gpu.run(WAVE, set={"time.end": 0.1, **EVERY_5})
    assert "at step 10" in cpu.run(WAVE, "--restart").stderr
    cpu.run(WAVE, output="whole")
    cpu("diff", "out/solution.vtkhdf", "whole/solution.vtkhdf", "--rtol", 1e-12)


def test_named_checkpoint_carries_its_history_to_another_folder(kiln):
    whole = kiln.run(WAVE, set=EVERY_5)
    assert answer_of(kiln.run(WAVE, "--restart", "out/checkpoint_000015.h5", output="branch")) == answer_of(whole)


def test_another_step_length_goes_on_from_the_checkpoint(kiln):
    kiln.run(WAVE, set={"time.end": 0.02, **EVERY_5})
    resumed = kiln.run(WAVE, "--restart", set={"time.end": 0.05, "time.step": 0.02})
    assert [row["time"] for row in resumed.history] == ["0", "0.01", "0.02", "0.04", "0.05"]


def test_series_lists_each_file_once_with_its_time(kiln):
    kiln.run(WAVE, set={"time.end": 0.08, "output.every": 4, **EVERY_5})
    output = kiln.run(WAVE, "--restart", set={"time.end": 0.1, "output.every": 4}).output
    files = json.loads((output / "solution.vtkhdf.series").read_text())["files"]
    assert files == [{"name": f"solution_{step:06}.vtkhdf", "time": step / 100} for step in (0, 4, 8, 10)]
    assert [h5py.File(output / file["name"])["Kiln"].attrs["time"] for file in files] == [0, 0.04, 0.08, 0.1]


def test_results_left_from_an_earlier_run_are_kept_and_named(kiln):
    kiln.write("out/solution_renamed.vtkhdf", "")
    assert "earlier run" not in kiln.run(WAVE, set={"output.every": 5}).stderr
    shorter = kiln.run(WAVE, set={"output.every": 5, "time.end": 0.1}, ranks=2)
    assert "'out/solution_000015.vtkhdf' and 1 more are left from an earlier run" in shorter.stderr
    assert (shorter.output / "solution_000020.vtkhdf").exists()
    assert "'out/solution.vtkhdf.series' and 5 more" in kiln.run(HEAT).stderr
    assert "earlier run" not in kiln.run(HEAT, output="steady").stderr
    assert "'steady/solution.vtkhdf' is left" in kiln.run(HEAT, set={"output.fields": "false"}, output="steady").stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mesh.box.elements": [2, 3]}, "another mesh"),
        ({"mesh.box.upper": [1, 1.001]}, "another mesh"),
        ({"time.end": 0.1}, "already past this"),
    ],
)
def test_refused_restart_changes_nothing(kiln, change, cause):
    output = kiln.run(WAVE, set=EVERY_5).output
    before = {file: file.read_bytes() for file in output.iterdir()}
    assert cause in kiln.run(WAVE, "--restart", set=change, ranks=2, status=2).stderr
    assert {file: file.read_bytes() for file in output.iterdir()} == before


def test_damaged_checkpoint_is_passed_over(kiln):
    answer = answer_of(kiln.run(WAVE, set=EVERY_5))
    with h5py.File(kiln.folder / "out/checkpoint_000020.h5", "r+") as file:
        file["Fields/v/values"][7] += 1e-9
    assert "checksum" in kiln.run(WAVE, "--restart", "out/checkpoint_000020.h5", status=2).stderr
    resumed = kiln.run(WAVE, "--restart", ranks=2)
    assert "Passing over a damaged checkpoint: 'out/checkpoint_000020.h5'" in resumed.stderr
    assert answer_of(resumed) == answer


def test_earlier_checkpoints_are_kept_unless_told(kiln):
    assert "no checkpoint" in kiln.run(WAVE, "--restart", set=EVERY_5).stderr
    kiln.run(WAVE, set=EVERY_5, output="other")
    for arguments in ([], ["--restart", "other/checkpoint_000015.h5"]):
        assert "--overwrite" in kiln.run(WAVE, *arguments, status=2).stderr
    assert checkpoints(kiln.folder / "out") == [15, 20]
    assert checkpoints(kiln.run(WAVE, "--overwrite", set={"time.end": 0.03, **EVERY_5}).output) == [3]
    assert "time steps" in kiln.run(HEAT, "--restart", status=2).stderr


@pytest.mark.parametrize(("name", "ranks", "target"), [("SIGTERM", 1, 0), ("SIGUSR1", 2, 0), ("SIGTERM", 2, -1)])
def test_signal_ends_with_a_checkpoint(kiln, name, ranks, target):
    with endless(kiln, "out", 3, ranks=ranks) as process:
        os.kill(job_of(process)[target], getattr(signal, name))
        assert name in finish(process, status=3).stderr
    stopped = Outcome("", "", kiln.folder / "out")
    assert not stopped.summary["converged"] and checkpoints(stopped.output) == [stopped.summary["steps"]]
    end = {"time.end": (stopped.summary["steps"] + 2) / 100}
    assert answer_of(kiln.run(WAVE, "--restart", set=end)) == answer_of(kiln.run(WAVE, set=end, output="whole"))


def test_wall_time_limit_ends_with_a_checkpoint(kiln):
    stopped = kiln.run(WAVE, "--wall-time", 1e-6, ranks=2, status=3)
    assert "wall-time" in stopped.stderr and checkpoints(stopped.output) == [1]
    assert answer_of(kiln.run(WAVE, "--restart", "--wall-time", 1e4)) == answer_of(kiln.run(WAVE, output="whole"))


def freeze_while_writing(process, folder, pattern):
    while True:
        wait_for(lambda: any(folder.glob(pattern)), process)
        signal_all(job_of(process), signal.SIGSTOP)
        time.sleep(0.01)
        if any(folder.glob(pattern)):
            return
        signal_all(job_of(process), signal.SIGCONT)


def test_sigkill_at_20_moments_loses_nothing(kiln):
    moments, resumed = random.Random(7), []
    often = ["--set", "checkpoint.every=2", "--set", "output.every=3"]
    for trial in range(20):
        folder = kiln.folder / f"killed{trial}"
        with endless(kiln, folder.name, moments.randrange(12), *often, ranks=2 if trial % 7 == 0 else 1) as process:
            if trial % 2 == 0:
                freeze_while_writing(process, folder, moments.choice([".checkpoint*.part", ".solution_*.part"]))
            else:
                time.sleep(moments.uniform(0, 0.01))
        for file in folder.glob("solution_*.vtkhdf"):
            hash_of(file)
        end = max(checkpoints(folder), default=0) + 3
        resumed.append(kiln.run(WAVE, "--restart", *often, set={"time.end": end / 100}, output=folder.name))
        assert "damaged" not in resumed[-1].stderr

    last = max(outcome.summary["steps"] for outcome in resumed)
    whole = kiln.run(WAVE, set={"time.end": last / 100, "output.every": 1})
    for outcome in resumed:
        assert outcome.history == whole.history[: outcome.summary["steps"] + 1]
        for file in json.loads((outcome.output / "solution.vtkhdf.series").read_text())["files"]:
            assert hash_of(outcome.output / file["name"]) == hash_of(whole.output / file["name"])


def test_viewer_that_holds_the_last_file_stops_nothing(kiln):
    result = kiln.run(WAVE).output / "solution.vtkhdf"
    with h5py.File(result) as held:
        kiln.run(WAVE, set={"time.end": 0.1}, ranks=2)
        assert held["VTKHDF/FieldData/TimeValue"][0] == 0.2
    assert h5py.File(result)["VTKHDF/FieldData/TimeValue"][0] == 0.1


def test_failed_write_keeps_the_last_checkpoint(kiln):
    fine = {"mesh.refine": 4, "time.step": 1e-4, **EVERY_5}
    output = kiln.run(WAVE, set={**fine, "time.end": 5e-4}).output

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    # An MPI that is built on UCX would otherwise start by filling a large file of shared memory.
    limited = {"preexec_fn": small_disk, "env": {"UCX_TLS": "self"}}
    failed = kiln.run(WAVE, "--restart", set={**fine, "time.end": 2e-3}, status=1, **limited)
    assert "Cannot write 'out/checkpoint_000010.h5': File too large" in failed.stderr
    assert checkpoints(output) == [5] and not any(output.glob(".*"))
    assert "at step 5" in kiln.run(WAVE, "--restart", set={**fine, "time.end": 2e-3}).stderr


def test_a_large_grid_is_written_ahead_and_dropped_by_a_stop(on_backend):
    large = {"mesh.refine": 6, "time.step": 1e-4, "time.end": 3e-4}
    stopped = on_backend.run(WAVE, "--wall-time", 1e-3, set=large, status=3)
    assert not any(stopped.output.glob("*solution*"))
    resumed = on_backend.run(WAVE, "--restart", set=large, ranks=3)
    series = on_backend.run(WAVE, set={**large, "output.every": 3}, output="series")
    assert answer_of(resumed) == answer_of(series)


def test_files_of_format_1_still_open(kiln):
    resumed = kiln.run(FORMAT_1 / "wave.yaml", "--restart", FORMAT_1 / "checkpoint_000015.h5")
    assert "at step 15" in resumed.stderr and len(resumed.history) == 21
    kiln("diff", resumed.output / "solution.vtkhdf", FORMAT_1 / "solution.vtkhdf", "--rtol", 1e-12)


def test_files_of_a_later_format_are_refused(kiln):
    for name, group, later in [("checkpoint_000015.h5", "Checkpoint", 2), ("solution.vtkhdf", "Kiln", 3)]:
        with h5py.File(shutil.copy(FORMAT_1 / name, kiln.folder), "r+") as file:
            file[group].attrs["format"] = later
    assert "newer Kiln" in kiln.run(WAVE, "--restart", output=".", status=2).stderr
    assert "newer Kiln" in kiln("diff", "solution.vtkhdf", "solution.vtkhdf", status=2).stderr


def test_going_back_keeps_a_later_checkpoint_unless_told(kiln):
    kiln.run(WAVE, set=EVERY_5)
    back = ("--restart", "out/checkpoint_000015.h5")
    assert "would remove the later" in kiln.run(WAVE, *back, set=EVERY_5, status=2).stderr
    assert checkpoints(kiln.folder / "out") == [15, 20]
    assert kiln.run(WAVE, *back, "--overwrite", set=EVERY_5).summary["steps"] == 20


@pytest.mark.parametrize(
    ("earlier", "later"), [("kept.h5", "checkpoint_000020.h5"), ("checkpoint_999999.h5", "checkpoint_1000000.h5")]
)
def test_a_later_checkpoint_is_told_by_its_step_not_by_the_alphabet(kiln, earlier, later):
    folder = kiln.run(WAVE, set=EVERY_5).output
    (folder / "checkpoint_000015.h5").rename(folder / earlier)
    (folder / "checkpoint_000020.h5").rename(folder / later)
    assert f"would remove the later 'out/{later}'" in kiln.run(WAVE, "--restart", f"out/{earlier}", status=2).stderr
