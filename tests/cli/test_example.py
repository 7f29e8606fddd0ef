"""The example mini-app, as built in the tree, on each backend. tests/project builds it against an install."""

import subprocess
from dataclasses import replace

from harness import PROGRAM, ROOT

AQUIFER = PROGRAM.with_name("example_aquifer")
MOUND = ROOT / "examples/aquifer/mound.yaml"


def test_example_meets_its_expectations(on_backend):
    assert "1 passed" in replace(on_backend, program=AQUIFER).run(MOUND, command="test").stdout


def test_check_without_a_gpu_fills_the_cache_for_one(gpu):
    aquifer, cold = replace(gpu, program=AQUIFER), {"KILN_CACHE_DIR": gpu.folder / "cache"}
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    architecture = "sm_" + subprocess.check_output(query, text=True).split()[0].replace(".", "")
    aquifer("check", MOUND, "--arch", architecture, env={**cold, "CUDA_VISIBLE_DEVICES": ""})
    assert aquifer.run(MOUND, env=cold, ranks=2).summary["jit"]["compiled"] == 0
