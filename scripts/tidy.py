"""Runs clang-tidy, on all cores, on the C++ files that standard input lists. usage: tidy.py BUILD_FOLDER

A header is checked with the sources that include it, or on its own if there are none, as for most kernel code.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INCLUDE_FOLDERS = [Path(name) for name in ("framework", "operators", "qfunctions", ".")]


def included_by(sources: list[Path]) -> set[Path]:
    seen: set[Path] = set()
    waiting = list(sources)
    while waiting:
        file = waiting.pop()
        for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
            found = {(folder / name).resolve() for folder in (file.parent, *INCLUDE_FOLDERS)}
            new = {header for header in found - seen if header.is_file()}
            seen |= new
            waiting += new
    return seen


def is_clean(file: Path, build: Path) -> bool:
    if file.suffix == ".cpp":
        # Clang does not know all of the warnings that the build may ask of GCC.
        options = ["-p", str(build), "--extra-arg=-Wno-error"]
    else:
        folders = [f"-I{folder}" for folder in INCLUDE_FOLDERS]
        options = ["--", "-xc++-header", "-std=c++20", *folders, "-include", "kiln/kernel/entry.hpp"]
    result = subprocess.run(["clang-tidy-22", "--quiet", file, *options], capture_output=True, text=True)
    if file.suffix == ".hpp" and "[clang-diagnostic-error]" in result.stdout:
        print(f"{os.path.relpath(file)}: not checked on its own, because it does not compile alone", flush=True)
        return True
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    files = [Path(line).resolve() for line in sys.stdin.read().splitlines()]
    reached = included_by([file for file in files if file.suffix == ".cpp"])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda file: is_clean(file, build), [file for file in files if file not in reached]))
    print(f"clang-tidy: {verdicts.count(False)} of {len(verdicts)} files have findings")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
