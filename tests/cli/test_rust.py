import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, Kiln

pytestmark = pytest.mark.skipif(not shutil.which("cargo"), reason="Rust is not installed")

TWIN = {"qfunction": "{file: fisher.hpp, name: Fisher}"}


def has_gpu_target() -> bool:
    folder = subprocess.check_output(["rustc", "--print=target-libdir", "--target=nvptx64-nvidia-cuda"], text=True)
    return Path(folder.strip()).is_dir()


def edit(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def deck(kiln: Kiln) -> Path:
    """A copy of the example, with its path dependencies."""
    for folder in ("rust", "examples/rust"):
        shutil.copytree(ROOT / folder, kiln.folder / "my crates" / folder, ignore=shutil.ignore_patterns("target"))
    return kiln.folder / "my crates/examples/rust/fisher.yaml"


def test_newton_gives_the_answer_of_the_twin_in_cpp(on_backend: Kiln, deck: Path) -> None:
    if on_backend.backend == "cuda" and not has_gpu_target():
        pytest.skip("Rust has no GPU target")
    rust, cpp = on_backend.run(deck, ranks=2).summary, on_backend.run(deck, ranks=2, set=TWIN).summary
    assert rust["report"]["population"] == pytest.approx(cpp["report"]["population"], rel=1e-12)
    assert rust["newton_iterations"] == cpp["newton_iterations"] > 2


def test_an_edit_to_a_dependency_rebuilds(kiln: Kiln, deck: Path) -> None:
    before = kiln.run(deck).report["population"]
    assert kiln.run(deck).summary["jit"]["compiled"] == 0
    halved = kiln.run(deck, set={"materials.all.crowding": 1}).report["population"]
    edit(deck.parent / "diffusivity/src/lib.rs", "* crowding", "* crowding * 0.5")
    assert kiln.run(deck).report["population"] == pytest.approx(halved, rel=1e-12) != before


def test_another_version_of_rustc_rebuilds(kiln: Kiln, deck: Path) -> None:
    newer = kiln.write("rustc", '#!/bin/sh\nrustc "$@" || exit\n[ "$1" != -vV ] || echo "patched: yes"\n')
    newer.chmod(0o755)
    kiln.run(deck)
    assert kiln.run(deck).summary["jit"]["compiled"] == 0
    assert kiln.run(deck, env={"RUSTC": newer}).summary["jit"]["compiled"] > 0


def test_a_node_without_rust_runs_from_the_cache_until_a_source_changes(kiln: Kiln, deck: Path) -> None:
    programs = kiln.folder / "bin"
    programs.mkdir()
    for folder in os.get_exec_path():
        for program in Path(folder).glob("*"):
            if program.name not in ("cargo", "rustc") and not (programs / program.name).is_symlink():
                (programs / program.name).symlink_to(program)
    without_rust = {"PATH": programs, "CARGO_HOME": kiln.folder}
    assert "Cannot find cargo" in kiln.run(deck, env=without_rust, status=2).stderr
    built = kiln.run(deck).report
    assert kiln.run(deck, env=without_rust).report == pytest.approx(built, rel=1e-12)
    edit(deck.parent / "diffusivity/src/lib.rs", "* crowding", "* crowding * 0.5")
    assert "no current build" in kiln.run(deck, env=without_rust, status=2).stderr


def test_mistakes_reach_the_user_whole_and_once(kiln: Kiln, deck: Path) -> None:
    temporary = kiln.folder / "temporary"
    temporary.mkdir()
    source = deck.parent / "src/lib.rs"
    edit(source, "self.rate", "self.rat")
    message = kiln.run(deck, status=2, ranks=2, env={"TMPDIR": temporary}).stderr
    assert message.count("src/lib.rs:14") == 1 and "a field with a similar name exists" in message
    assert not list(temporary.glob("kiln-*"))
    edit(source, "self.rat]", "self.rate]")
    edit(source, "#![no_std]", "")
    assert "must be #![no_std]" in kiln.run(deck, status=2).stderr


def test_the_support_crate_passes_its_own_tests(deck: Path) -> None:
    subprocess.run(["cargo", "test", "--quiet"], cwd=deck.parents[2] / "rust/kiln-qfunction", check=True)
