"""Enthalpy, steps that are retried or choose their length, and waves that grow unstable."""

import math

import pytest
from decks import answer_of
from harness import ROOT

DECKS = ROOT / "tests/cli/data/checks"

# Ice at its melting point, in SI units, with a wall 10 K warmer.
ICE = """app: heat
mesh: {box: {elements: [40], upper: [0.02]}}
degree: 1
quadrature: {rule: lobatto}
parameters: {width: 0.01}
materials: {all: {conductivity: 0.6, enthalpy: "4.2e6 * T + 3.3e8 * min(max((T - 273.15) / width, 0), 1)"}}
boundaries: {xmin: {temperature: 283.15}}
initial: 273.15
time: {end: 3000, step: 100}
report:
  heat: {integral: "4.2e6 * (T - 273.15) + 3.3e8 * min(max((T - 273.15) / width, 0), 1)"}
"""

# T = base + size exp(-t / tau), the same everywhere.
DECAY = """app: heat
mesh: {box: {elements: [3]}}
degree: 1
parameters: {base: 0, size: 1, tau: 1}
materials: {all: {conductivity: 1, capacity: tau, source: base - T}}
initial: base + size
time: {end: 10 * tau, step: tau, tolerance: 1e-5}
report:
  share: {probe: (T - base) / size, at: [0.5]}
"""

# T' = T^2 from 1, so T = 1 / (1 - t). A stage longer than 1 / (4 T) has no solution.
RUNAWAY = """app: heat
mesh: {box: {elements: [3]}}
degree: 1
materials: {all: {conductivity: 1, source: T^2}}
initial: 1
time: {end: 0.86, step: 0.86}
report:
  last: {probe: T, at: [0.5]}
"""


@pytest.mark.parametrize("ranks", [1, 3])
def test_melting_takes_its_heat(on_backend, ranks):
    assert on_backend.run(DECKS / "latent-heat.yaml", ranks=ranks).report["last"] == pytest.approx(20, abs=1e-6)


@pytest.mark.parametrize("width", [1, 1e-5])
def test_enthalpy_is_conserved_however_sharp_its_jump(kiln, width):
    heated = {"parameters.width": width, "boundaries.xmin": "{flux: 1000}", "initial": 263.15}
    history = kiln.run(ICE, set=heated).history
    gains = [float(row["heat"]) - float(history[0]["heat"]) for row in history]
    assert gains == pytest.approx([1000 * float(row["time"]) for row in history], rel=1e-6)


def test_a_melting_front_follows_the_exact_solution(kiln):
    # Neumann's solution: the root solves r exp(r^2) erf(r) = Stefan number / sqrt(pi).
    root, diffusivity = 0.25, 0.6 / 4.2e6
    for _ in range(20):
        root = math.sqrt(root * 42 / 330 / math.sqrt(math.pi) / math.exp(root**2) / math.erf(root))
    exact = 2 * 0.6 * 10 / math.erf(root) * math.sqrt(3000 / math.pi / diffusivity)
    assert kiln.run(ICE, ranks=3).report["heat"] == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize(
    ("material", "cause"), [("enthalpy: T, capacity: 1", "only one"), ("enthalpy: T * t", "only on position")]
)
def test_a_wrong_enthalpy_is_refused(kiln, material, cause):
    assert cause in kiln.run(ICE, set={"materials.all": f"{{conductivity: 1, {material}}}"}, status=2).stderr


def worst_error(run, tau=1):
    return max(abs(float(row["share"]) - math.exp(-float(row["time"]) / tau)) for row in run.history)


def test_the_error_follows_the_tolerance(on_backend):
    loose, tight = (on_backend.run(DECAY, set={"time.tolerance": t}, output=str(t)) for t in (1e-4, 1e-7))
    assert worst_error(tight) < 5e-6 and 20 * worst_error(tight) < worst_error(loose) < 5e-4
    assert loose.summary["steps"] < 60 and tight.summary["time"] == 10


def test_steps_do_not_depend_on_units(kiln):
    plain = kiln.run(DECAY).summary["steps"]
    for base, size, tau in [(0, 1e-9, 1e-6), (293.15, 0.5, 3e7)]:
        run = kiln.run(DECAY, set={"parameters": f"{{base: {base}, size: {size}, tau: {tau}}}"})
        assert run.summary["steps"] == plain and worst_error(run, tau) < 1e-4


def test_a_small_fast_component_sets_the_steps(kiln):
    kiln.write(
        "pair.hpp",
        """struct Pair {
          auto operator()(const auto& at) const { return Integrand{Vec{0.01 * at.u[0], 30 * at.u[1]}, at.grad_u}; }
        };""",
    )
    deck = """{app: custom, qfunction: {file: pair.hpp, name: Pair, components: 2}, mesh: {box: {elements: [3]}},
      degree: 1, initial: [1, 1e-4], time: {end: 0.1, step: 0.1, tolerance: 1e-6},
      report: {small: {probe: u1, at: [0.5]}}}"""
    assert kiln.run(deck).report["small"] == pytest.approx(1e-4 * math.exp(-3), rel=3e-4)


def test_a_component_that_holds_only_noise_does_not_set_the_steps(kiln):
    # Nothing varies along y, so the second component's source is rounding error.
    kiln.write(
        "pair.hpp",
        """struct Pair {
          auto operator()(const auto& at) const {
            return Integrand{Vec{0.0 * at.u[0] - 1, -at.grad_u[0][1]}, at.grad_u};
          }
        };""",
    )
    deck = """{app: custom, qfunction: {file: pair.hpp, name: Pair, components: 2}, mesh: {box: {elements: [3, 2]}},
      degree: 2, boundaries: {xmin: {u: 0}}, time: {end: 1, step: 0.1, tolerance: 1e-4},
      report: {out: {reaction: u0, over: xmin}}}"""
    run = kiln.run(deck, timeout=120)
    assert run.summary["steps"] < 100
    assert run.report["out"] == pytest.approx(8 / math.pi**2 * math.exp(-(math.pi**2) / 4) - 1, rel=1e-3)


@pytest.mark.parametrize("preconditioner", ["auto", "multigrid"])
def test_a_restart_goes_on_with_the_same_steps(kiln, preconditioner):
    deck = ICE + f"reproducible: true\ncheckpoint: {{every: 5}}\nsolver: {{preconditioner: {preconditioner}}}\n"
    settings = {"time": "{end: 100, step: 1, tolerance: 1e-2}", "parameters.width": 1}
    whole = kiln.run(deck, set=settings, output="whole")
    earlier = min(whole.output.glob("checkpoint_*.h5"))
    assert int(earlier.stem.split("_")[1]) < whole.summary["steps"]
    assert answer_of(kiln.run(deck, "--restart", earlier, set=settings, ranks=3)) == answer_of(whole)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_failed_step_is_retried_shorter(on_backend, ranks):
    run = on_backend.run(RUNAWAY, set={"time": "{end: 0.7, step: 0.7}"}, ranks=ranks)
    assert "retried in shorter parts" in run.stderr and run.summary["steps"] == 1
    assert run.report["last"] == pytest.approx(1 / 0.3, rel=0.15)
    run = on_backend.run(RUNAWAY, set={"time.tolerance": 1e-6}, ranks=ranks)
    assert "retried shorter" in run.stderr and run.report["last"] == pytest.approx(1 / 0.14, rel=1e-3)


@pytest.mark.parametrize("time", ["{end: 2, step: 0.5}", "{end: 2, step: 0.5, tolerance: 1e-2}"])
def test_a_solution_that_blows_up_fails(kiln, time):
    run = kiln.run(RUNAWAY, set={"time": time}, status=1)
    assert "Step " in run.stderr and run.summary["time"] < 1.01


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_wave_that_grows_unstable_stops(on_backend, ranks):
    stderr = on_backend.run(DECKS / "speed-pulse.yaml", ranks=ranks, status=1).stderr
    assert "Step " in stderr and "has become unstable" in stderr


def test_a_step_that_stays_stable_passes_the_pulse(kiln):
    run = kiln.run(DECKS / "speed-pulse.yaml", set={"time.step": 5e-4, "output.report_every": 20000})
    assert run.report["m"] == pytest.approx(0.955, abs=0.01)
