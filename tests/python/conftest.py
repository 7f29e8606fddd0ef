"""`runtime` is one on the CPU and one on the GPU. The CPU is the test device, whose arrays have two copies."""

import functools
import os

import pytest

import kiln

os.environ.setdefault("KILN_TEST_DEVICE", "1")
ALL_SKIPPED = 77


@functools.cache
def runtime_on(backend):
    if backend == "cuda" and kiln.Runtime().backend != "cuda":
        pytest.skip("there is no GPU")
    return kiln.Runtime(backend)


@pytest.fixture(params=["Cpu", "Cuda"])
def runtime(request):
    return runtime_on(request.param.lower())


@pytest.fixture(params=["Cuda"])
def gpu():
    return runtime_on("cuda")


def pytest_sessionfinish(session, exitstatus):
    passed = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("passed")
    if exitstatus == pytest.ExitCode.OK and not passed:
        session.exitstatus = ALL_SKIPPED
