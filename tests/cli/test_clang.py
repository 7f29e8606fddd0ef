import os
import shutil

import pytest
from harness import Kiln

CLANGS = [os.environ.get("KILN_CLANG", ""), *(f"clang++-{version}" for version in range(19, 23))]
pytestmark = pytest.mark.skipif(not any(map(shutil.which, CLANGS)), reason="Clang is not installed")

# The solution is x.
DECK = """app: heat
gpu_compiler: clang
mesh: {box: {elements: [3, 3]}}
degree: 2
materials:
  all: {conductivity: exp(T), source: -exp(x)}
boundaries:
  xmin: {temperature: 0}
  xmax: {temperature: 1}
report:
  error: {l2_norm: T - x, expect: 0, within: 1e-7}
"""


def test_compiles_every_kernel_of_a_solve(kiln: Kiln) -> None:
    if "without the CUDA Toolkit" in kiln("info").text:
        pytest.skip("Kiln was built without CUDA")
    kiln.run(DECK, "--arch", "sm_90", command="check", env={"KILN_DUMP_DIR": "dump"})
    compilers = [path.read_text() for path in kiln.folder.glob("dump/*/compiler.txt")]
    assert any("ptxas" in compiler for compiler in compilers)
    assert not any("NVRTC" in compiler for compiler in compilers)

    # A node without Clang can use what is in the cache, and says what it lacks for anything else.
    programs = kiln.folder / "programs"
    programs.mkdir()
    for name in ("ssh", "as", "ld"):
        (programs / name).symlink_to(shutil.which(name))
    bare = {"PATH": programs, "KILN_CLANG": ""}
    assert "0 compiled now" in kiln.run(DECK, "--arch", "sm_90", command="check", env=bare).stdout
    assert "Cannot find Clang" in kiln.run(DECK, "--arch", "sm_86", command="check", env=bare, status=2).stderr


def test_solves_on_the_gpu(gpu: Kiln) -> None:
    assert gpu.run(DECK).report["error"] < 1e-7


def test_names_a_missing_or_unknown_compiler(kiln: Kiln) -> None:
    assert (
        "no-clang"
        in kiln.run(DECK, "--arch", "sm_90", command="check", env={"KILN_CLANG": "no-clang"}, status=2).stderr
    )
    assert "deck.yaml:2" in kiln.run(DECK.replace("clang", "clank"), status=2).stderr
    message = kiln.run(DECK, set={"gpu_compiler": "null"}, env={"KILN_GPU_COMPILER": "clank"}, status=2).stderr
    assert "KILN_GPU_COMPILER" in message and "Did you mean 'clang'" in message
