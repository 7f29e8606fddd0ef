"""Checkpoints on a file system that fails: strace makes one system call return an error.

KILN_TEST_ALL_FAULTS=1 tries every call in place of a seeded few.
"""

import json
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import h5py
import pytest
from decks import WAVE, answer_of
from harness import PROGRAM, Outcome

EVERY_5 = {"checkpoint.every": 5}
RESTART = ["run", "deck.yaml", "--backend", "cpu", "--restart", "--set", "checkpoint.every=5"]


@pytest.fixture
def traced(kiln):
    """Runs the restart under strace, which sees only calls on the output folder. Returns its status and messages."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True, check=False).returncode:
        pytest.skip("strace cannot trace here")
    out = kiln.folder / "out"
    names = [f"checkpoint_{step:06}.h5" for step in (5, 10, 15, 20)] + ["history.csv"]
    paths = [out, out / ".kiln.lock", *(out / name for name in names), *(out / f".{name}.part" for name in names)]

    def run(*faults, paths=paths, threads=False):
        options = [f"-P{path}" for path in paths] + [f"-einject={fault}" for fault in faults] + ["-f"] * threads
        # LeakSanitizer does not work under a tracer.
        process = replace(kiln, program="strace").start(
            "-otrace", *options, PROGRAM, *RESTART, "--output", out, env={"ASAN_OPTIONS": "detect_leaks=0"}
        )
        _, messages = process.communicate(timeout=600)
        return process.returncode, messages

    return run


def contents(checkpoint):
    with h5py.File(checkpoint) as file:
        return [file[f"{group}/values"][:].tobytes() for group in ("Fields/u", "Fields/v", "Tables/history")]


def test_no_failed_system_call_loses_the_last_sound_checkpoint(kiln, traced):
    out, start, sound = kiln.folder / "out", kiln.folder / "start", {}
    answer = answer_of(kiln.run(WAVE, set=EVERY_5, output="whole"))
    kiln.run(WAVE, set={"time.end": 0.1, **EVERY_5}, output="start")
    for file in [*start.glob("*.h5"), *kiln.folder.glob("whole/*.h5")]:
        sound[file.name] = contents(file)

    def restart(*faults):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(start, out)
        return traced(*faults)

    assert restart()[0] == 0
    seen, faults, always = Counter(), [], {}
    for line in (kiln.folder / "trace").read_text().splitlines():
        if call := re.match(r"(\w+)\(", line):
            seen[call[1]] += 1
            # A read may also come back empty, and a write may be dropped without a word.
            size = re.search(r"= (\d+)$", line)
            lies = {"pread64": ["retval=0"], "pwrite64": [f"retval={size and size[1]}"]}.get(call[1], [])
            faults += [f"{call[1]}:{result}:when={seen[call[1]]}" for result in ["error=EIO", *lies]]
            if call[1] == "getdents64" or "O_DIRECTORY" in line or "000010.h5" in line:
                always.setdefault((call[1], "O_DIRECTORY" in line), f"{call[1]}:error=EIO:when={seen[call[1]]}")
    assert len(faults) > 100 and seen["getdents64"] and seen["pread64"]
    if not os.environ.get("KILN_TEST_ALL_FAULTS"):
        # Some of these fall within HDF5's closing of a file.
        chosen = ["pread64:error=EIO:when=3+", "pwrite64:error=EIO:when=4", "close:error=EIO:when=3"]
        faults = [*always.values(), *chosen, *random.Random(1).sample(faults, 8)]

    failures = 0
    for fault in faults:
        status, messages = restart(fault)
        assert "damaged" not in messages and "at step 5" not in messages, fault
        assert "starts at time 0" not in messages, fault
        left = sorted(file.name for file in out.glob("checkpoint_*.h5"))
        assert len(left) >= 2 and left[-1] >= "checkpoint_000010.h5", fault
        assert all(contents(out / name) == sound[name] for name in left), fault
        if status == 0:
            assert answer_of(Outcome("", "", out)) == answer and left[-1] == "checkpoint_000020.h5", fault
        else:
            assert status in (1, 2) and "error: " in messages, (fault, messages)
            failures += 1
    assert failures > len(faults) / 3


def test_a_file_system_without_locks_gets_a_warning(kiln, traced):
    kiln.write("deck.yaml", WAVE)
    status, messages = traced("flock:error=ENOSYS:when=1")
    assert status == 0 and "has no locks" in messages


@pytest.mark.parametrize(("step", "fault"), [(8, "fsync:error=EIO"), (10, "fsync:error=EIO:delay_enter=200000")])
def test_a_result_that_fails_in_the_background_ends_the_run_before_a_later_checkpoint(kiln, traced, step, fault):
    out = kiln.folder / "out"
    kiln.write("deck.yaml", WAVE + "output: {every: 2}\n")
    status, messages = traced(fault, paths=[out / f".solution_{step:06}.vtkhdf.part"], threads=True)
    assert status == 1 and f"solution_{step:06}.vtkhdf': Input/output error" in messages
    assert [file.name for file in out.glob("*.h5")] == ["checkpoint_000005.h5"] and not any(out.glob(".*.part"))
    listed = [file["name"] for file in json.loads((out / "solution.vtkhdf.series").read_text())["files"]]
    assert listed == sorted(file.name for file in out.glob("*.vtkhdf")) and len(listed) == step // 2
