"""Fixtures: `kiln` runs on the CPU, `gpu` on the GPU, and `on_backend` once on each. `-k Cuda` selects GPU cases.

The CPU is the test device, which keeps host and device memory apart as a GPU does, except in the files of PLAIN_CPU.
"""

import pytest
from harness import Kiln

ALL_SKIPPED = 77
PROBE = "{app: bakeoff, problem: bp1, mesh: {box: {elements: [1]}}, degree: 1}"
# These run on the CPU as users get it: they are about its memory or its speed, or they run what users run first.
PLAIN_CPU = {"test_check", "test_inputs", "test_study", "test_tutorial"}


def program(request, folder, backend):
    return Kiln(folder, backend, test_device=request.path.stem not in PLAIN_CPU)


@pytest.fixture(scope="session")
def require_gpu(tmp_path_factory):
    probe = Kiln(tmp_path_factory.mktemp("probe"))
    process = probe.start("run", probe.write("probe.yaml", PROBE), "--backend", "cuda")
    _, message = process.communicate(timeout=600)
    # Only the refusal of the backend is a reason to skip. Any other failure is left for the tests to show.
    if process.returncode == 2 and "cuda" in message.lower():
        pytest.skip(message.strip())


@pytest.fixture
def kiln(request, tmp_path):
    return program(request, tmp_path, "cpu")


@pytest.fixture(params=["Cuda"])
def gpu(require_gpu, tmp_path):
    return Kiln(tmp_path, "cuda")


@pytest.fixture(params=["Cpu", "Cuda"])
def on_backend(request, tmp_path):
    if request.param == "Cuda":
        request.getfixturevalue("require_gpu")
    return program(request, tmp_path, request.param.lower())


def pytest_sessionfinish(session, exitstatus):
    """Lets ctest show a file whose tests were all skipped as skipped, not as passed."""
    passed = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("passed")
    if exitstatus == pytest.ExitCode.OK and not passed and not session.config.option.collectonly:
        session.exitstatus = ALL_SKIPPED
