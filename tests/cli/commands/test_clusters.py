"""What a batch system does to a job, and the transports between GPUs."""

import json
import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from decks import COOLING, HEAT, WAVE, answer_of
from harness import PROGRAM, finish, wait_for

MULTIGRID = {"solver.preconditioner": "multigrid", "solver.tolerance": 1e-4, "reproducible": "true"}


def in_a_folder_each(kiln):
    """Starts rank N in the folder N, as on nodes that share no files."""
    for rank in "01":
        (kiln.folder / rank).mkdir(exist_ok=True)
    script = kiln.write("node.sh", f'#!/bin/sh\ncd ${{PMIX_RANK:-$PMI_RANK}} && exec "{PROGRAM}" "$@"\n')
    script.chmod(0o755)
    return replace(kiln, program=script)


def test_help_and_version_need_no_mpi(kiln):
    broken = {"OMPI_MCA_pml": "none_such"}
    if finish(kiln.start("info", env=broken), status=None).status == 0:
        pytest.skip("only Open MPI can be kept from starting so")
    assert "kiln run [OPTIONS]" in kiln("run", "--help", env=broken).stdout
    assert kiln("--version", env=broken, ranks=2).stdout == kiln("--version").stdout


def test_tasks_that_mpi_has_not_joined_are_refused(kiln):
    tasks = {"SLURM_STEP_NUM_TASKS": 8}
    refused = kiln.run(HEAT, env=tasks, status=2)
    assert "srun started 8 tasks" in refused.stderr and not refused.output.exists()
    kiln.run(HEAT, env=tasks, ranks=2)


def test_a_signal_at_the_launch_ends_with_a_checkpoint(kiln):
    def signal_at_once():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        os.kill(os.getpid(), signal.SIGUSR1)

    assert "after step 1" in kiln.run(WAVE, preexec_fn=signal_at_once, status=3).stderr

    # Here it comes while MPI starts: the program holds it back from its first line.
    def is_held(status):
        masks = dict(line.split(":") for line in status.read_text().splitlines() if line.startswith("Sig"))
        return (int(masks["SigBlk"], 16) | int(masks["SigCgt"], 16)) >> (signal.SIGUSR1 - 1) & 1

    with kiln.start("run", "deck.yaml", "--backend", "cpu", "--set", "time.end=1e6") as process:
        wait_for(lambda: is_held(Path(f"/proc/{process.pid}/status")), process)
        process.send_signal(signal.SIGUSR1)
        assert "SIGUSR1" in finish(process, status=3).stderr


@pytest.mark.parametrize("name", ["USR1", "TERM"])
def test_a_signal_to_every_process_spares_the_compiler(kiln, name):
    # In Python, since a shell unblocks all signals.
    script = f"import os, signal, sys\nos.killpg(0, signal.SIG{name})\nos.execvp('c++', ['c++', *sys.argv[1:]])"
    compiler = kiln.write("compiler", "#!/usr/bin/python3\n" + script)
    compiler.chmod(0o755)
    env = {"KILN_CXX": compiler, "KILN_CACHE_DIR": kiln.folder / "cache"}
    deck = (
        "{app: wave, mesh: {box: {elements: [2]}}, degree: 1, materials: {all: {speed: 1}}, time: {end: 1, step: 0.1}}"
    )
    assert f"SIG{name}" in kiln.run(deck, env=env, start_new_session=True, status=3).stderr


def test_a_study_stops_between_cases_and_continues(kiln):
    deck = kiln.write("deck.yaml", WAVE + "sweep: {time.end: [20, 0.1]}")
    arguments = ["study", deck, "--backend", "cpu", "--output", "out", "--repeat", 1]
    with kiln.start(*arguments) as process:
        wait_for((kiln.folder / "out/case_001/history.csv").exists, process)
        process.send_signal(signal.SIGUSR1)
        assert "before case 2 of 2" in finish(process, status=3).stderr

    def cases():
        return json.loads((kiln.folder / "out/study.json").read_text())["cases"]

    first, second = cases()
    assert (first["status"], second["status"]) == ("ok", "waiting")
    assert "Resuming" in kiln(*arguments).stderr
    assert cases()[0].items() >= first.items() and cases()[1]["status"] == "ok"


def test_a_folder_that_one_rank_cannot_see_is_refused_before_the_solve(kiln):
    nodes, deck = in_a_folder_each(kiln), kiln.write("deck.yaml", HEAT)
    refused = nodes.run(deck, ranks=2, status=2)
    assert "Rank 1 does not share the folder 'out'" in refused.stderr and "solved by" not in refused.text
    nodes.run(deck, set={"output.fields": "false"}, ranks=2)


def test_the_first_ranks_list_of_decks_counts(kiln):
    deck = HEAT.replace("(pi * y)}\n", "(pi * y), expect: 0, within: 0.1}\n") + "output: {fields: false}"
    for name in ["0/decks/a.yaml", "0/decks/b.yaml", "1/decks/c.yaml"]:
        kiln.write(name, deck)
    assert (
        "2 passed, 0 failed" in in_a_folder_each(kiln)("test", "decks", "--backend", "cpu", ranks=2, timeout=120).stdout
    )


def test_a_file_system_that_cannot_reserve_is_not_filled_block_by_block(kiln):
    if subprocess.run("strace true", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("strace cannot trace here")
    answer, writes = answer_of(kiln.run(WAVE)), []
    for fault in [[], ["-einject=fallocate:error=EOPNOTSUPP"]]:
        traced = ["-otrace", "-etrace=fallocate,pwrite64", *fault, PROGRAM, "run", "deck.yaml", "--backend", "cpu"]
        outcome = replace(kiln, program="strace")(*traced, env={"ASAN_OPTIONS": "detect_leaks=0"})
        assert answer_of(replace(outcome, output=kiln.folder / "deck.out")) == answer
        writes.append((kiln.folder / "trace").read_text().count("pwrite64("))
    assert "EOPNOTSUPP" in (kiln.folder / "trace").read_text() and writes[1] == writes[0]


def test_the_transport_is_named_and_checked(on_backend):
    assert on_backend.run(HEAT).summary["transport"] == "none"
    staged = on_backend.run(HEAT, set={"transport": "staged"}, env={"KILN_TRANSPORT": "nccl"}, ranks=2)
    assert staged.summary["transport"] == "staged" and "transport staged" in staged.stdout
    assert "Transport       staged" in on_backend("info", env={"KILN_TRANSPORT": "staged"}, ranks=2).stdout
    assert "'nccl'" in on_backend.run(HEAT, env={"KILN_TRANSPORT": "ncl"}, ranks=2, status=2).stderr


# Ranks that share a GPU take 25 ms for each exchange by NCCL, so these are small.
@pytest.mark.parametrize(
    ("deck", "changes"),
    [(HEAT, {"reproducible": "true"}), (HEAT, MULTIGRID), (WAVE, {})],
    ids=["jacobi", "multigrid", "wave"],
)
def test_nccl_gives_the_bits_of_one_rank(on_backend, deck, changes):
    queued = on_backend.run(deck, set=changes, env={"KILN_TRANSPORT": "nccl"}, ranks=3, output="queued")
    assert queued.summary["transport"] == ("nccl" if on_backend.backend == "cuda" else "queued")
    assert answer_of(queued) == answer_of(on_backend.run(deck, set=changes))


def test_loopback_gives_the_bits_of_one_rank(on_backend):
    changes = {**MULTIGRID, "mesh.box.periodic": "[y]"}
    looped = on_backend.run(HEAT, set={**changes, "transport": "loopback"}, output="looped")
    assert looped.summary["transport"] == "loopback"
    assert answer_of(looped) == answer_of(on_backend.run(HEAT, set=changes))
    assert "has none" in on_backend.run(HEAT, set={"transport": "loopback"}, status=2).stderr
    assert "one rank" in on_backend.run(HEAT, set={**changes, "transport": "loopback"}, ranks=2, status=2).stderr


def test_a_run_with_nccl_resumes_without_it(on_backend):
    changes = {"time.end": 0.02, "solver.tolerance": 1e-4, "reproducible": "true"}
    on_backend.run(COOLING, "--wall-time", 1e-6, set=changes, env={"KILN_TRANSPORT": "nccl"}, ranks=2, status=3)
    resumed = on_backend.run(COOLING, "--restart", set=changes, env={"KILN_TRANSPORT": "staged"}, ranks=3)
    assert answer_of(resumed) == answer_of(on_backend.run(COOLING, set=changes, output="whole"))


def test_nccl_solves_as_staging_does_outside_reproducible_mode(on_backend):
    changes = {**MULTIGRID, "reproducible": "false"}
    staged, queued = (
        on_backend.run(HEAT, set=changes, env={"KILN_TRANSPORT": name}, ranks=2, output=name).summary
        for name in ("staged", "nccl")
    )
    assert queued["linear_iterations"] == staged["linear_iterations"]
    assert queued["report"]["error"] == pytest.approx(staged["report"]["error"], rel=1e-6)
