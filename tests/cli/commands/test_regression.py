"""`kiln test` and `kiln diff`."""

import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from decks import HEAT

EXPECTS = HEAT.replace("sin(pi * y)}\n", "sin(pi * y), expect: 0, within: 0.02}\n")
COMPARES = HEAT + "compare: {file: stored/heat.vtkhdf, rtol: 1e-9}\n"


def verdicts(file):
    suite = ElementTree.parse(file).getroot()
    return suite, {case.get("name"): next((child.tag for child in case), "passed") for case in suite}


@pytest.mark.parametrize("ranks", [1, 2])
def test_every_deck_is_judged_whatever_went_before(kiln, ranks):
    kiln.write("suite/a-bad.yaml", HEAT + "tolerence: 1")
    kiln.write("suite/b-diverges.yaml", EXPECTS.replace("tolerance: 1e-12", "max_iterations: 1"))
    kiln.write("suite/c-misses.yaml", EXPECTS.replace("expect: 0,", "expect: 7.5,"))
    kiln.write("suite/d-nothing.yml", HEAT)
    kiln.write("suite/deeper/c-misses.yaml", EXPECTS)
    kiln.write("suite/._c-misses.yaml", "\0\5")
    outcome = kiln("test", "suite", "--backend", "cpu", "--junit", "reports/junit.xml", ranks=ranks, status=1)

    suite, kinds = verdicts(kiln.folder / "reports/junit.xml")
    assert list(kinds.values()) == ["error", "failure", "failure", "skipped", "passed"]
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "2", "1", "1"]
    assert "expected 7.5 within 0.02, but found 0.0" in outcome.stdout
    assert outcome.stdout.count("1 passed, 2 failed, 1 with bad input, 1 not judged") == 1
    assert (kiln.folder / "kiln-test.out/c-misses-2/summary.json").exists()


def test_exit_status(kiln):
    assert "0 passed" in kiln("test", kiln.write("nothing.yaml", HEAT)).stdout
    kiln("test", kiln.write("bad.yaml", "app: hat"), status=2)
    assert "no deck or folder 'gone'" in kiln("test", "gone", status=2).stderr
    assert "not a plain file" in kiln("test", "nothing.yaml", "--junit", "kiln-test.out", status=2).stderr
    assert "no .yaml" in kiln("test", "kiln-test.out", status=2).stderr


def test_names_stay_text_in_junit(kiln):
    name = '<é & "x"> ]]> \\x01'
    deck = kiln.write("a<&'\udcff.yaml", EXPECTS.replace("expect: 0,", "expect: 1,").replace("error", f"'{name}'"))
    kiln("test", deck.name, "--junit", "junit.xml", status=1)
    suite, kinds = verdicts(kiln.folder / "junit.xml")
    assert kinds == {"a<&'?.yaml": "failure"} and name in suite[0][0].text


def test_junit_is_well_formed_for_any_bytes(kiln):
    # Control characters, U+FFFF, an encoded surrogate and a cut sequence. A file's name is also in its message.
    name = "\x01\x1b\uffff é\U0001d705 \udced\udca0\udc80 \udce2\udc88.yaml"
    kiln("test", kiln.write(name, "app: none").name, "--junit", "junit.xml", status=2)
    suite, kinds = verdicts(kiln.folder / "junit.xml")
    shown = "??? é\U0001d705 ??? ?.yaml"
    assert kinds == {shown: "error"} and shown in suite[0][0].text and shown in suite[0][0].get("message")


def test_stored_result_is_written_only_when_asked(kiln):
    deck, stored = kiln.write("cases/heat.yaml", COMPARES), kiln.folder / "cases/stored/heat.vtkhdf"
    assert "--refresh" in kiln("test", deck, status=2).stdout
    assert "0 passed" in kiln("test", deck, "--refresh").stdout
    frozen = stored.read_bytes()
    assert "1 passed" in kiln("test", deck, "--set", "output.fields=false", ranks=3).stdout
    warmer = ["--set", "boundaries.all.temperature=1e-6"]
    assert "T: largest difference 1e-06" in kiln("test", deck, *warmer, status=1).stdout
    kiln("test", deck, "--refresh", *warmer, "--set", "report.error={l2_norm: T, expect: 9, within: 0}", status=1)
    assert stored.read_bytes() == frozen


def test_diff(kiln):
    first = kiln.run(HEAT, output="one").output / "solution.vtkhdf"
    other = kiln.run(HEAT, ranks=3, output="three").output / "solution.vtkhdf"
    kiln("diff", first, other, ranks=2)

    def changed(amount):
        with h5py.File(shutil.copy(first, kiln.folder / "changed.vtkhdf"), "r+") as file:
            point = np.linalg.norm(file["VTKHDF/Points"][:] - [0.5, 0.25, 0], axis=1).argmin()
            file["VTKHDF/PointData/T"][point] += amount
        return "changed.vtkhdf"

    assert "identical" in kiln("diff", first, changed(0), "--rtol", 0).stdout
    line = kiln("diff", first, changed(1e-3), status=1).stdout
    assert "T: largest difference 0.001" in line and "at (0.5, 0.25, 0)" in line
    kiln("diff", first, changed(1e-3), "--atol", 2e-3)
    kiln("diff", first, changed(1e-10), "--atol", 1e-12, status=1)
    assert "nan" in kiln("diff", changed(np.nan), "changed.vtkhdf", "--atol", 1e300, status=1).stdout
    assert "not negative" in kiln("diff", first, first, "--rtol", "nan", status=2).stderr
    assert "No such file" in kiln("diff", first, "gone", status=2).stderr
    assert "Cannot read 'deck.yaml'" in kiln("diff", first, "deck.yaml", status=2).stderr
