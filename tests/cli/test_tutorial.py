"""The tutorial works as it is printed."""

import os
import re
import shutil
import subprocess

import pytest
from harness import DEFAULT_ENVIRONMENT, LAUNCHER, PROGRAM, ROOT, read_csv


def test_files_and_commands_of_the_tutorial(kiln):
    # The tutorial's mpirun must be that of the MPI which Kiln was built with.
    folders = [str(PROGRAM.parent), os.path.dirname(shutil.which(LAUNCHER)), os.environ["PATH"]]
    environment = {**DEFAULT_ENVIRONMENT, **os.environ, "PATH": ":".join(folders)}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL):
        if language == "sh":
            subprocess.run(["sh", "-ec", text], cwd=kiln.folder, env=environment, check=True, timeout=600)
        else:
            kiln.write(text.split()[1], text)
    assert float(read_csv(kiln.folder / "order.out/study.csv")[-1]["order.error"]) == pytest.approx(4, abs=0.1)
    assert 'failures="0" errors="0" skipped="0"' in (kiln.folder / "junit.xml").read_text()
    kiln("test", "plate.yaml", "--set", "materials.plate.rate=8.0001", status=1)
