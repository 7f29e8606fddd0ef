"""`kiln check`, and what profilers see."""

import json
import subprocess

import pytest
from decks import HEAT, WAVE
from harness import INPUTS

TOOL = r"""
#include <stdio.h>
static int depth;
void kokkosp_push_profile_region(const char* name) { printf("region %d %s\n", depth++, name); }
void kokkosp_pop_profile_region(void) { --depth; }
void kokkosp_finalize_library(void) { printf("ends at %d\n", depth); }
"""


def forecast(kiln, deck, *arguments, **options):
    outcome = kiln.run(deck, *arguments, command="check", output="checked", **options)
    assert [file.name for file in outcome.output.iterdir()] == ["forecast.json"]
    return json.loads((outcome.output / "forecast.json").read_text())


@pytest.mark.parametrize(
    ("deck", "settings"),
    [
        (HEAT, {"mesh.refine": 8, "solver.tolerance": 0.5, "reproducible": "true"}),
        (WAVE, {"mesh.box": "{elements: [700, 300], periodic: [y]}", "boundaries": "null", "time": "{end: 1e-4}"}),
        (INPUTS / "pipe.yaml", {"mesh.refine": 3, "solver.tolerance": 0.5, "report": "null"}),
    ],
    ids=["heat", "wave", "pipe"],
)
def test_forecast_matches_a_larger_run(on_backend, deck, settings):
    settings = {**settings, "output.fields": "false"}
    # The forecast is for a first run, which on a GPU times its kernels.
    cache = {"KILN_CACHE_DIR": on_backend.folder / "cache"} if on_backend.backend == "cuda" else {}
    expected = forecast(on_backend, deck, set=settings, env=cache)
    run = on_backend.run(deck, set=settings, env=cache).summary
    assert (expected["elements"], expected["dofs"]) == (run["elements"], run["dofs"])
    assert expected["peak_device_bytes"] == pytest.approx(run["peak_device_bytes"], rel=0.15)


def test_forecast_is_a_bound_where_timing_chooses_the_tangent(on_backend):
    settings = {"mesh.refine": 8, "solver.tolerance": 0.5, "output.fields": "false"}
    peak = on_backend.run(HEAT, set=settings).summary["peak_device_bytes"]
    assert peak < 1.15 * forecast(on_backend, HEAT, set=settings)["peak_device_bytes"]


def test_forecast_needs_neither_the_ranks_nor_the_memory(kiln):
    huge = forecast(kiln, HEAT, "--ranks", 4096, set={"mesh.box.elements": [64_000, 64_000]})
    one = forecast(kiln, HEAT, set={"mesh.box.elements": [1000, 1000]})
    assert huge["dofs"] == 128_001**2
    # Each rank has the same 2000 x 2000 nodes, and a row and a column of ghosts.
    assert huge["peak_device_bytes"] == pytest.approx(one["peak_device_bytes"] * (2001 / 2000) ** 2, rel=1e-7)
    assert "more --ranks" in kiln.run(HEAT, set={"mesh.refine": 16}, command="check", status=2).stderr


def test_run_after_check_compiles_nothing(on_backend):
    cold = {"KILN_CACHE_DIR": on_backend.folder / "cache"}
    # The first tangent is symmetric, because the first guess is uniform. Later ones are not.
    settings = {"mesh.refine": 2, "materials.all.conductivity": "1 + T", "solver.tolerance": 1e-4}
    assert forecast(on_backend, HEAT, set=settings, env=cold)["jit"]["compiled"] > 0
    assert on_backend.run(HEAT, set=settings, env=cold, ranks=2).summary["jit"]["compiled"] == 0


def test_run_after_check_of_a_shrunken_mesh_compiles_nothing(on_backend):
    cold = {"KILN_CACHE_DIR": on_backend.folder / "cache"}
    large = {"mesh.refine": 7, "time": "{end: 1e-3}"}
    forecast(on_backend, WAVE, set=large, env=cold)
    assert on_backend.run(WAVE, set=large, env=cold, ranks=2).summary["jit"]["compiled"] == 0


def test_run_after_check_compiles_nothing_where_it_times_kernels(on_backend):
    cold = {"KILN_CACHE_DIR": on_backend.folder / "cache"}
    large = {"mesh.refine": 7, "solver.tolerance": 0.9, "output.fields": "false", "report": "null"}
    forecast(on_backend, HEAT, set=large, env=cold)
    assert on_backend.run(HEAT, set=large, env=cold).summary["jit"]["compiled"] == 0


def test_check_compiles_for_a_gpu_that_is_not_there(kiln):
    cold = {"KILN_CACHE_DIR": kiln.folder / "cache", "CUDA_VISIBLE_DEVICES": ""}
    for_cpu = forecast(kiln, WAVE, env=cold)["jit"]["compiled"]
    process = kiln.start("check", "deck.yaml", "--arch", "sm_90", "--output", "checked", env=cold)
    if "without the CUDA Toolkit" in process.communicate()[1]:
        pytest.skip("Kiln was built without the CUDA Toolkit")
    assert process.returncode == 0
    assert json.loads((kiln.folder / "checked/forecast.json").read_text())["jit"]["compiled"] >= for_cpu > 0


@pytest.mark.parametrize("degree", [2, 4])
def test_tetrahedra_are_counted_and_compile_for_a_gpu(kiln, degree):
    deck = f"{{app: bakeoff, problem: bp3, degree: {degree}, mesh: {{box: {{elements: [9, 9, 9], cells: simplices}}}}}}"
    options = ["--arch", "sm_90", "--set", "mesh.refine=3", "--set", "geometry=recomputed", "--output", "checked"]
    outcome = kiln("check", kiln.write("deck.yaml", deck), *options, status=None)
    if "without the CUDA Toolkit" in outcome.stderr:
        pytest.skip("Kiln was built without the CUDA Toolkit")
    assert outcome.status == 0, outcome.text
    found = json.loads((kiln.folder / "checked/forecast.json").read_text())
    assert (found["elements"], found["dofs"]) == (6 * 72**3, (72 * degree + 1) ** 3)


@pytest.mark.parametrize("name", ["bp3", "hollow-sphere", "kershaw-heat", "nonlinear-heat", "rubber-stretch", "turing"])
def test_check_without_a_gpu_fills_the_cache_for_one(gpu, name):
    deck, cold = INPUTS / f"{name}.yaml", {"KILN_CACHE_DIR": gpu.folder / "cache"}
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    architecture = "sm_" + subprocess.check_output(query, text=True).split()[0].replace(".", "")
    gpu("check", deck, "--arch", architecture, env={**cold, "CUDA_VISIBLE_DEVICES": ""})
    assert gpu.run(deck, env=cold, ranks=2).summary["jit"]["compiled"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "solver.tolerance=2"], "solver.tolerance"),
        (["--set", "mesh.box.elements=[1e6, 0]"], "mesh.box.elements"),
        (["--set", "mesh.refine=9", "--set", "boundaries.top.flux=1"], "'top'"),
        (["--arch", "hopper"], "hopper"),
    ],
)
def test_bad_input(kiln, arguments, cause):
    assert cause in kiln.run(HEAT, *arguments, command="check", status=2).stderr


def test_kokkos_tool_sees_the_regions(kiln):
    tool = kiln.folder / "tool.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tool, kiln.write("tool.c", TOOL)], check=True)
    lines = kiln.run(HEAT, env={"KOKKOS_PROFILE_LIBRARY": tool}).stdout.splitlines()
    assert {"region 0 setup", "region 1 mesh", "region 0 solve", "region 0 output", "ends at 0"} <= set(lines)
