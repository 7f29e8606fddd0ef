"""Most decks here are of degree 6 in 2D, so that they share their kernels."""

import math
import re

import h5py
import numpy as np
import pytest
import yaml
from decks import answer_of
from harness import INPUTS

TIGHT = {"pressure_tolerance": 1e-6, "velocity_tolerance": 1e-8}


def flow(**keys) -> str:
    return yaml.safe_dump({"app": "flow", "mesh": {"box": {"elements": [2, 2]}}, "degree": 6} | keys, sort_keys=False)


def errors(ux, uy, p, **more):
    velocity = {"l2_norm": f"sqrt((ux - ({ux}))^2 + (uy - ({uy}))^2)"}
    return {"velocity": velocity, "pressure": {"l2_norm": p}} | more


# Taylor and Green's vortices in 2D, drifting. Their stream function is also a temperature that they carry.
X, Y = "(x - 2 * t)", "(y - t)"
UX, UY = f"2 + sin{X} * cos{Y} * exp(-2 * nu * t)", f"1 - cos{X} * sin{Y} * exp(-2 * nu * t)"
T = f"300 + sin{X} * sin{Y} * exp(-0.6 * t)"
DRIFT = {
    "parameters": {"nu": 0.5},
    "materials": {"all": {"viscosity": "nu", "diffusivity": 0.3}},
    "boundaries": {"all": {"velocity": [UX, UY], "temperature": T}},
    "initial": [UX, UY, T],
    "solver": TIGHT,
    "report": errors(UX, UY, f"p_x + sin(2 * {X}) / 2 * exp(-4 * nu * t)", T={"l2_norm": f"T - ({T})"}),
}
PERIODIC = DRIFT | {
    "mesh": {"box": {"elements": [12, 12], "upper": ["2 * pi", "2 * pi"], "periodic": ["x", "y"]}},
    "boundaries": {},
}
SPACING = math.pi / 12 * (1 - 0.830223896278567)  # The least between its nodes.


def channel(g, rate):
    """A forced flow, symmetric about y = 0, whose pressure at the outflow is not zero. g is its strength."""
    s, c = "sin(x - 1)", "cos(x - 1)"
    ux, uy = f"1 + {g} * {s} * cos(y)", f"-{g} * {c} * sin(y)"
    force = [
        f"({rate} + nu * {g}) * {s} * cos(y) + {g} * {c} * cos(y) + {g}^2 * {s} * {c}",
        f"-({rate} + 3 * nu * {g}) * {c} * sin(y) + {g} * {s} * sin(y) + {g}^2 * sin(y) * cos(y)",
    ]
    given = {"velocity": [ux, uy]}
    return {
        "parameters": {"nu": 0.5},
        "materials": {"all": {"viscosity": "nu", "force": force}},
        "boundaries": {"xmin": given, "ymax": dict(given), "ymin": {"symmetry": True}, "xmax": {"outflow": True}},
        "initial": [ux, uy],
        "solver": TIGHT,
        "report": errors(ux, uy, f"p - nu * {g} * {c} * cos(y)"),
    }


CASES = {"periodic": PERIODIC, "changing": DRIFT, "outflow": channel("cos(3 * t)", "-3 * sin(3 * t)")}


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("case", CASES)
def test_order_in_time(on_backend, case, order):
    coarse, fine = (
        on_backend.run(flow(**CASES[case], time={"end": 0.4, "step": step, "order": order})).report
        for step in (0.005, 0.0025)
    )
    # The pressure at an outflow is extrapolated to second order, whose error costs the velocity a quarter of an order.
    least = 2.75 if (case, order) == ("outflow", 3) else order - 0.1
    for name in fine.keys() - {"pressure"}:
        assert least < math.log2(coarse[name] / fine[name]) < order + 0.4, name
    assert math.log2(coarse["pressure"] / fine["pressure"]) > min(order, 2.4) - 0.15


def test_steps_of_changing_length_keep_the_order(on_backend):
    coarse, fine = (
        on_backend.run(flow(**PERIODIC, time={"end": 1, "cfl": cfl, "max_step": 1}), output=f"out{cfl}")
        for cfl in (0.4, 0.2)
    )
    assert math.log2(coarse.report["velocity"] / fine.report["velocity"]) == pytest.approx(3, abs=0.15)
    times = np.array([float(row["time"]) for row in fine.history])
    numbers = np.diff(times) * (3 + np.exp(-times[:-1])) / SPACING
    assert numbers.max() <= 0.2 * 1.01 and numbers[:-2].min() >= 0.8 * 0.2 * 0.99 and times[-1] == 1


def test_a_sliver_of_a_last_step_does_not_spoil_the_pressure(kiln):
    even, odd = (
        kiln.run(flow(**DRIFT, time={"end": end, "step": 0.005}), output=f"out{end}") for end in (0.1, 0.1 + 1e-7)
    )
    assert odd.summary["time"] == 0.1 + 1e-7 and odd.report["pressure"] < 3 * even.report["pressure"]


@pytest.mark.parametrize("time", [{"time": {"end": 0.5, "step": 0.005}}, {}], ids=["steps", "steady"])
def test_spectral_convergence(kiln, time):
    deck = channel("1", "0") | time
    if not time:
        del deck["initial"], deck["solver"]
    low, high = (kiln.run(flow(**deck, degree=degree)).report for degree in (3, 6))
    assert 1e-6 < low["velocity"] < 1e-3 and high["velocity"] < 1e-4 * low["velocity"]
    assert high["pressure"] < 1e-7


def test_steady_flow_on_triangles(on_backend):
    deck = channel("1", "0")
    del deck["initial"], deck["solver"]
    coarse, fine = (
        on_backend.run(flow(**deck, mesh={"box": {"elements": [n, n], "cells": "simplices"}}, degree=2)).report
        for n in (4, 8)
    )
    assert math.log2(coarse["velocity"] / fine["velocity"]) == pytest.approx(3, abs=0.2)
    assert math.log2(coarse["pressure"] / fine["pressure"]) > 1.8


def test_faces_of_high_degree_fit_a_gpu(gpu):
    outcome = gpu.run(flow(**DRIFT, degree=14, time={"end": 0.01, "step": 0.001}))
    assert outcome.report["velocity"] < 1e-7


def test_flow_in_3d(on_backend):
    # Ethier and Steinman's flow.
    def u(x, y, z):
        return f"-0.5 * (exp(0.5 * {x}) * sin(0.5 * {y} + {z}) + exp(0.5 * {z}) * cos(0.5 * {x} + {y})) * exp(-t)"

    exact = [u(*"xyz"), u(*"yzx"), u(*"zxy")]
    deck = flow(
        mesh={"box": {"elements": [2, 2, 2]}},
        degree=4,
        materials={"all": {"viscosity": 1}},
        boundaries={"all": {"velocity": exact}},
        initial=list(exact),
        time={"end": 0.1, "step": 0.005},
        report={
            "error": {"l2_norm": f"ux - ({exact[0]})"},
            "bernoulli": {"l2_norm": "p_z + ux*ux_z + uy*uy_z + uz*uz_z"},
        },
    )
    outcome = on_backend.run(deck)
    assert outcome.report["error"] < 1e-6 and outcome.report["bernoulli"] < 1e-3
    # Its vorticity is its velocity.
    with h5py.File(outcome.output / "solution.vtkhdf") as file:
        fields = file["VTKHDF/PointData"]
        assert np.abs(fields["vorticity"][:] - fields["velocity"][:]).max() < 1e-3


def test_vorticity_and_q(kiln):
    outcome = kiln.run(flow(**DRIFT, time={"end": 0.01, "step": 0.001}))
    with h5py.File(outcome.output / "solution.vtkhdf") as file:
        x, y, _ = (file["VTKHDF/Points"][:] - [0.02, 0.01, 0]).T
        fields, strength = file["VTKHDF/PointData"], math.exp(-0.01)
        assert set(fields) == {"velocity", "pressure", "T", "vorticity", "Q"}
        assert fields["vorticity"][:] == pytest.approx(2 * strength * np.sin(x) * np.sin(y), abs=1e-5)
        q = strength**2 * ((np.sin(x) * np.sin(y)) ** 2 - (np.cos(x) * np.cos(y)) ** 2)
        assert fields["Q"][:] == pytest.approx(q, abs=1e-5)


def test_reactions_accelerate_the_fluid_from_the_start(on_backend):
    deck = flow(
        mesh={"box": {"elements": [2, 2], "upper": [3, 1]}},
        materials={"all": {"viscosity": 0.1, "force": [0, -9.81]}},
        boundaries={"all": {"velocity": ["t + t^2", 0]}},
        time={"end": 0.05, "step": 0.01},
        solver=TIGHT,
        report={
            "push": {"reaction": "ux", "over": "all"},
            "weight": {"reaction": "uy", "over": "all"},
            "p": {"probe": "p", "at": [0, 0]},
        },
    )
    rows = on_backend.run(deck).history
    # The first step's rate is of first order.
    for row in rows[:1] + rows[2:]:
        rate = 1 + 2 * float(row["time"])
        expected = {"push": 3 * rate, "weight": 3 * 9.81, "p": 1.5 * rate + 9.81 / 2}
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("time", [{"time": {"end": 6, "step": 0.02}}, {}], ids=["steps", "steady"])
def test_drag_and_heat_flow_in_a_channel(kiln, time):
    # The walls are the default. All of the source leaves through one, past a film.
    deck = flow(
        mesh={"box": {"elements": [2, 2], "upper": [2, 1]}},
        materials={"all": {"viscosity": 0.7, "diffusivity": 5, "source": 3}},
        boundaries={
            "xmin": {"velocity": ["4 * y * (1 - y)", 0]},
            "xmax": {"outflow": True},
            "ymin": {"temperature": 20},
            "ymax": {"flux": "2 * (20.3^4 - T^4) / 20^3"},
        },
        initial={"T": 20},
        report={
            "drag": {"reaction": "ux", "over": "default walls"},
            "inlet": {"probe": "p", "at": [0, 0.3]},
            "heat": {"reaction": "T", "over": "ymin"},
            "top": {"probe": "T", "at": [1, 1]},
        },
        **time,
    )
    expected = {"drag": -8 * 0.7 * 2, "inlet": 8 * 0.7 * 2, "heat": -6, "top": 20.3}
    assert kiln.run(deck).report == pytest.approx(expected, rel=1e-6)


def test_steady_buoyancy(kiln):
    assert kiln.run(INPUTS / "heated-cavity.yaml", set={"time": "null"}).summary["expectations"]["heat_flow"]["met"]


def test_averages(on_backend):
    deck = flow(
        materials={"all": {"viscosity": 0.1}},
        boundaries={"all": {"velocity": ["sin(t)", "2 * t"]}},
        time={"end": 0.3, "step": 0.002},
        average={"from": 0.101, "of": {"uv": "ux * uy"}},
        solver=TIGHT,
        report={name: {"probe": f"mean_{name}", "at": [0.3, 0.4]} for name in ("ux", "uy", "p_y", "uv")},
    )

    def mean(antiderivative):
        return (antiderivative(0.3) - antiderivative(0.101)) / 0.199

    outcome = on_backend.run(deck)
    ux, uv = mean(lambda t: -math.cos(t)), mean(lambda t: 2 * (math.sin(t) - t * math.cos(t)))
    assert outcome.report == pytest.approx({"ux": ux, "uy": 0.401, "p_y": -2, "uv": uv}, abs=3e-6)
    with h5py.File(outcome.output / "solution.vtkhdf") as file:
        assert np.allclose(file["VTKHDF/PointData/mean_velocity"][:], [ux, 0.401, 0], atol=3e-6)
        assert np.allclose(file["VTKHDF/PointData/mean_uv"][:], uv, atol=3e-6)


def test_a_mean_that_a_checkpoint_lacks_starts_anew(kiln):
    deck = flow(
        materials={"all": {"viscosity": 0.1}},
        boundaries={"all": {"velocity": ["sin(t)", "2 * t"]}},
        time={"end": 0.1, "step": 0.01},
        average={"of": {"uv": "ux * uy"}},
        checkpoint={"every": 100},
        solver=TIGHT,
        report={name: {"probe": f"mean_{name}", "at": [0.3, 0.4]} for name in ("uy", "uv")},
    )
    kiln.run(deck)
    outcome = kiln.run(deck, "--restart", set={"time.end": 0.2, "average.of.uv": "uy"})
    assert "mean_uv as the deck now defines it, so that mean is from t = 0.1" in outcome.text
    assert outcome.report == pytest.approx({"uy": 0.2, "uv": 0.3}, abs=1e-7)


def test_the_filter_damps_only_the_highest_degree(kiln):
    # In a shear flow without viscosity nothing else happens. The first wave vanishes at the nodes of degree 5.
    top = "(1 - (2 * y - 1)^2) * (21 * (2 * y - 1)^4 - 14 * (2 * y - 1)^2 + 1)"
    deck = flow(
        mesh={"box": {"elements": [3, 1], "periodic": ["x"]}},
        materials={"all": {"viscosity": 1e-14}},
        initial={"ux": f"{top} + y^4 * (1 - y)"},
        time={"end": 0.01, "step": 0.001, "order": 1, "filter": 0.05},
        report={"error": {"l2_norm": f"ux - 0.95^10 * {top} - y^4 * (1 - y)"}},
    )
    assert kiln.run(deck).report["error"] < 1e-10


@pytest.mark.parametrize("steps", [{"step": 0.004}, {"cfl": 0.3, "max_step": 1}], ids=["step", "cfl"])
def test_one_hash_on_any_ranks_and_across_restarts(on_backend, steps):
    keys = channel("cos(3 * t)", "-3 * sin(3 * t)")
    keys["materials"]["all"] |= {"diffusivity": "0.1 + T^2", "source": "ux"}
    keys["initial"].append("x")
    keys["report"] = {"drag": {"reaction": "ux", "over": "ymax"}}
    deck = flow(
        **keys | {"mesh": {"box": {"elements": [4, 3]}}, "solver": {"preconditioner": "multigrid"}},
        time={"end": 0.06, "filter": 0.01} | steps,
        average={"from": 0.002},
        checkpoint={"every": 10},
        reproducible=True,
    )
    whole = on_backend.run(deck, output="whole")
    on_backend.run(deck, "--wall-time", 1e-6, ranks=2, status=3)
    assert answer_of(on_backend.run(deck, "--restart", ranks=3)) == answer_of(whole)
    # By then the first guesses have all their vectors.
    late = on_backend.run(deck, f"--restart={whole.output / 'checkpoint_000010.h5'}", output="late")
    assert answer_of(late) == answer_of(whole)


def test_first_guesses_leave_one_iteration_a_solve(kiln):
    keys = PERIODIC | {"solver": {"preconditioner": "multigrid"}, "parameters": {"nu": 0.001}}
    keys["materials"], keys["initial"], keys["report"] = {"all": {"viscosity": "nu"}}, [UX, UY], {}
    early, late = (kiln.run(flow(**keys, time={"end": end, "step": 0.004})).summary for end in (0.08, 0.28))
    assert late["linear_iterations"] - early["linear_iterations"] <= 2.2 * 50


def test_an_unstable_run_stops_with_its_cfl_number(on_backend):
    deck = flow(**PERIODIC, time={"end": 20, "step": 0.05})
    outcome = on_backend.run(deck, set={"parameters.nu": 0.001}, status=1)
    number = re.search(r"the flow is unstable. Its CFL number was (\S+) at t = 0\b", outcome.stderr)
    assert float(number[1]) == pytest.approx(0.05 * 4 / SPACING, rel=0.01)
    assert not outcome.summary["converged"]


@pytest.mark.parametrize("order", [2, 3])
def test_viscous_flow_is_stable_in_long_steps(kiln, order):
    keys = channel("1", "0") | {"parameters": {"nu": 1000}, "initial": [0, 0]}
    outcome = kiln.run(flow(**keys, time={"end": 60, "step": 0.2, "order": order}))
    # The sudden start rings for some tens of steps, which may get a warning. The end is right.
    assert outcome.stderr.count("warning:") == outcome.stderr.count("too long to follow")
    assert outcome.report["velocity"] < 1e-7


CARRIED = {
    "mesh": {"box": {"elements": [4, 2], "periodic": ["x"]}},
    "materials": {"all": {"viscosity": 1, "diffusivity": 1e-4}},
    "boundaries": {"all": {"velocity": [1, 0]}},
    "initial": [1, 0, "sin(2 * pi * x)"],
    "report": {"T": {"l2_norm": "T"}},
}


@pytest.mark.parametrize("steps", [{"cfl": 0.7}, {"cfl": 0.5, "order": 2}, {"cfl": 0.2, "order": 1}])
def test_a_temperature_that_runs_away_below_cfl_1_stops_the_run(kiln, steps):
    assert "the flow is unstable" in kiln.run(flow(**CARRIED, time={"end": 5} | steps), status=1).stderr


def test_the_safe_cfl_number_is_safe(kiln):
    outcome = kiln.run(flow(**CARRIED, time={"end": 5, "cfl": 0.45}))
    decay = math.exp(-1e-4 * 4 * math.pi**2 * 5)
    assert "warning:" not in outcome.text and outcome.report["T"] == pytest.approx(decay / math.sqrt(2), rel=5e-3)


def test_a_stiff_force_that_the_cfl_number_holds_in_check_gets_a_warning(kiln):
    deck = flow(
        materials={"all": {"viscosity": 1e-3, "force": ["-100 * ux", "-100 * uy"]}},
        boundaries={"ymax": {"velocity": [1e-3, 0]}},
        time={"end": 5, "cfl": 0.5},
    )
    assert re.search("too long to follow the velocity|is unstable", kiln.run(deck, status=None).stderr)


def test_water_at_rest_stays_there_without_a_warning(kiln):
    keys = {"materials": {"all": {"viscosity": 1e-6, "force": [0, -9.81]}}, "report": {"u": {"l2_norm": "uy"}}}
    outcome = kiln.run(flow(**keys, time={"end": 100, "cfl": 0.5}))
    assert "warning:" not in outcome.text and outcome.report["u"] < 1e-10


def test_a_restart_with_far_shorter_steps_gets_a_warning(kiln):
    deck = flow(**DRIFT, time={"end": 0.05, "step": 0.005}, checkpoint={"every": 100})
    kiln.run(deck)
    assert "shrink from 0.005 to 1e-06" in kiln.run(deck, "--restart", set={"time.end": 0.050001}).stderr


def test_lost_mass_gets_a_warning(kiln):
    # Water in a channel 40 micrometres wide. Viscosity crosses it in 1.6 ms.
    deck = flow(
        mesh={"box": {"elements": [10, 1], "upper": [1e-3, 4e-5]}},
        materials={"all": {"viscosity": 1e-6}},
        boundaries={"xmin": {"velocity": ["1e-4 * y * (4e-5 - y) / 4e-10", 0]}, "xmax": {"outflow": True}},
        report={"outflow": {"integral": "ux / (2 / 3 * 1e-4 * 4e-5)", "over": "xmax"}},
    )
    long, short = (kiln.run(deck, set={"time.end": 60 * s, "time.step": s}, output=f"out{s}") for s in (0.1, 1e-4))
    assert "does not conserve mass" in long.text and abs(long.report["outflow"] - 1) > 0.02
    assert "warning:" not in short.text and short.report["outflow"] == pytest.approx(1, abs=1e-3)


STEPS = {"time": {"end": 0.1, "step": 0.01}}
REFUSED = [
    ({"boundaries": {"xmin": {"velocity": ["y * (1 - y)", 0]}}}, "bring 0.166667 into the fluid and take 0 out"),
    ({"boundaries": {"xmin": {"velocity": ["y * (1 - y)", 0]}}} | STEPS, "bring 0.166667 into the fluid"),
    ({"boundaries": {"all": {"velocity": ["1 + x * max(t - 0.055, 0)", 0]}}} | STEPS, "at t = 0.06 the given"),
    ({"boundaries": {"all": {"velocity": [0, 0]}, "xmax": {"outflow": True}}}, "already have another condition"),
    ({"boundaries": {"xmax": {"outflow": True, "symmetry": True}}}, "both 'outflow' and 'symmetry'"),
    ({"boundaries": {"xmax": {"temperature": 1}}}, "this flow has no temperature"),
    ({"boundaries": {"xmax": {"velocity": [1]}}}, "boundaries.xmax.velocity"),
    ({"materials": {"all": {"viscosity": "1 + x"}}}, "one number for the whole fluid"),
    ({"materials": {"all": {"viscosity": 0}}}, "materials.all.viscosity"),
    ({"materials": {"all": {"viscosity": 1, "source": 1}}}, "needs a 'diffusivity'"),
    ({"mesh": {"box": {"elements": [2, 2], "cells": "simplices"}}} | STEPS, "need quadrilaterals or hexahedra"),
    ({"mesh": {"box": {"elements": [2]}}}, "2 or 3 dimensions"),
    ({"degree": 1}, "at least 2"),
    ({"time": {"end": 1}}, "either 'step' or 'cfl'"),
    ({"time": {"end": 1, "step": 0.1, "order": 4}}, "time.order"),
    ({"solver": {"pressure_tolerance": 2}} | STEPS, "solver.pressure_tolerance"),
    ({"average": {"from": 0.1}} | STEPS, "before the end"),
    ({"average": {"of": {"ux": "uy"}}} | STEPS, "'mean_ux' already has a meaning"),
    ({"average": {"from": 0}}, "only a run with `time`"),
]


@pytest.mark.parametrize(("keys", "message"), REFUSED)
def test_refusals(kiln, keys, message):
    assert message in kiln.run(flow(**{"materials": {"all": {"viscosity": 1}}} | keys), status=2).stderr


def test_symmetry_needs_planes_along_the_axes(kiln):
    deck = flow(
        mesh={"file": str(INPUTS / "meshes/pipe.msh")},
        materials={"all": {"viscosity": 1}},
        boundaries={"outer wall": {"symmetry": True}},
    )
    assert "normal to x, y or z" in kiln.run(deck, status=2, ranks=3).stderr
