"""A deck's `gradient`, against central differences of whole runs and against exact values."""

import math
import re

import pytest
import yaml
from harness import ROOT

HEAT = """
app: heat
mesh: {box: {elements: [3, 2], kershaw: 0.8}}
degree: 3
parameters: {k: 2, growth: 0.3, wall: 1.5, h: 4 * k, power: 0, n: 1.7}
tables: {bump: [[0, 1], [9, 3]]}
materials:
  all: {conductivity: k * bump(growth * T) + growth * T^2, source: 3 + power * sin(3 * x) + (1 + x)^n}
boundaries:
  xmin: {temperature: wall * (1 + y^2)}
  ymax: {flux: h * (0.5 - T)}
report:
  mean: {integral: T}
  loss: {integral: h * (T - 0.5), over: ymax}
  size: {l2_norm: k * T_x}
  slope: {probe: wall * T * T_y, at: [0.45, 0.6]}
  inflow: {reaction: T, over: xmin}
"""

ELASTICITY = """
app: elasticity
mesh: {box: {elements: [3, 2], upper: [0.02, 0.01]}}
degree: 2
parameters: {E: 2.1e11, nu: 0.3, pull: 1e-5, load: 3e7, rise: 40}
materials:
  all: {young: E, poisson: nu, expansion: 1.2e-5, temperature_rise: rise * y / 0.01, body_force: [0, -1e9]}
boundaries:
  xmin: {ux: 0, uy: 0}
  xmax: {ux: pull}
  ymax: {pressure: load}
report:
  sag: {probe: uy, at: [0.019, 0.004]}
  stress: {l2_norm: von_mises}
  peak: {probe: stress_xx, at: [0.003, 0.009]}
  hold: {reaction: ux, over: xmax}
"""

# Its size says little of how fast `onset` acts.
FORM = """
struct Drift {
  double wind[2] = {}, diffusivity = 1, onset = 0, cubic = 0;
  KILN_FIELDS(wind, diffusivity, onset, cubic)
  auto operator()(const auto& at) const {
    const auto heating = exp((300 + at.x[0] / 50 - onset) * 50);
    return Integrand{dot(first<2>(wind), at.grad_u) + cubic * at.u * at.u * at.u - heating, diffusivity * at.grad_u};
  }
};
"""

CUSTOM = """
app: custom
qfunction: {file: drift.hpp, name: Drift}
mesh: {box: {elements: [3, 2]}}
degree: 3
parameters: {speed: 6, D: 0.7, onset: 300, cubic: 0, inflow: 0.8}
materials:
  all: {wind: [speed, speed * x], diffusivity: D, onset: onset, cubic: cubic}
boundaries:
  xmin: {u: inflow^2 * cos(y)}
solver: {preconditioner: multigrid}
report:
  out: {integral: u, over: xmax}
  here: {probe: u_x, at: [0.4, 0.3]}
  in: {reaction: u, over: xmin}
"""

FLOW = """
app: flow
mesh: {box: {elements: [3, 2], cells: simplices}}
degree: 2
parameters: {nu: 0.1, peak: 2}
materials: {all: {viscosity: nu}}
boundaries:
  xmin: {velocity: [peak * y^2 * (1 - y), 0]}
  xmax: {outflow: true}
report:
  drag: {reaction: ux, over: ymax}
  pressure: {probe: p + ux_y, at: [0.3, 0.4]}
"""

STOKES = f"""
app: custom
qfunction:
  file: {ROOT / "inputs/stokes.hpp"}
  name: Stokes
  fields: {{velocity: {{components: 2}}, pressure: {{degree: 1}}}}
mesh: {{box: {{elements: [3, 2]}}}}
degree: 2
parameters: {{mu: 0.7}}
materials: {{all: {{viscosity: mu + velocity0^2}}}}
boundaries: {{xmin: {{velocity: [y * (1 - y), 0]}}, ymin: {{velocity: 0}}}}
report: {{p: {{probe: pressure, at: [0.3, 0.4]}}}}
"""

RUBBER = """
app: elasticity
formulation: mixed
mesh: {box: {elements: [2, 2], upper: [3.0e-3, 2.0e-3]}}
degree: 2
parameters: {E: 2e9}
materials: {all: {model: neo_hookean, young: E, poisson: 0.499}}
boundaries: {ymin: {ux: 0, uy: 0}, xmax: {pressure: 1e8}}
report: {hold: {reaction: ux}}
"""

CASES = {"heat": HEAT, "elasticity": ELASTICITY, "custom": CUSTOM, "flow": FLOW, "stokes": STOKES, "rubber": RUBBER}
STEPS = {"power": 1e-4, "cubic": 1e-5, "onset": 2e-6}


def with_gradient(deck: str) -> tuple[str, dict]:
    keys = yaml.safe_load(deck)
    values = keys["parameters"]
    keys["solver"] = keys.get("solver", {}) | {"tolerance": 1e-13}
    keys |= {"gradient": {"by": list(values)}, "output": {"fields": False}}
    return yaml.safe_dump(keys, sort_keys=False), values


@pytest.mark.parametrize("name", CASES)
def test_gradients_agree_with_central_differences(on_backend, name):
    on_backend.write("drift.hpp", FORM)
    deck, values = with_gradient(CASES[name])
    outcomes = [on_backend.run(deck, ranks=ranks) for ranks in (1, 3)]
    assert not any("warning:" in outcome.text for outcome in outcomes)
    found = [outcome.summary for outcome in outcomes]
    for parameter, text in values.items():
        value = 8 if text == "4 * k" else float(text)
        step = STEPS.get(parameter, 1e-4 * value)
        above, below = (on_backend.run(deck, set={f"parameters.{parameter}": value + s}).report for s in (step, -step))
        for report, middle in found[0]["report"].items():
            # Round-off in the two runs counts where the parameter has next to no effect.
            expected = pytest.approx(
                (above[report] - below[report]) / (2 * step), rel=1e-6, abs=1e-13 * abs(middle / step)
            )
            assert [summary["gradient"][report][parameter] for summary in found] == [expected] * 2, (report, parameter)


# T = wall + q x (2 - x) / (2 k)
ROD = """
app: heat
mesh: {box: {elements: [3]}}
degree: 2
parameters: {k: 3e-7, q: 5e4, wall: 300}
materials: {all: {conductivity: k, source: q}}
boundaries: {xmin: {temperature: wall}}
report: {mean: {integral: T, expect: wall + q / (3 * k), within: 1e-9%}, top: {max: T}}
gradient: {by: [k, q, wall]}
"""


def test_gradients_are_exact(kiln):
    outcome = kiln.run(ROD)
    expected = {"k": -5e4 / (3 * 9e-14), "q": 1 / 9e-7, "wall": 1}
    assert outcome.summary["gradient"] == {"mean": pytest.approx(expected, rel=1e-13)}
    assert "report.top: this kind of report has no gradient" in outcome.stderr


def test_doubtful_gradients_get_a_warning(kiln):
    assert "if this jumps at its '>'" in kiln.run(ROD, set={"report.hot": "{integral: T > 400}"}).stderr
    changes = {"boundaries.xmin": "{flux: -5e4}", "report": "{slope: {probe: T_x, at: [0.4]}}"}
    assert re.findall("a change of '(.*)' alone", kiln.run(ROD, set=changes).stderr) == ["q"]


def test_a_member_with_a_small_effect_keeps_its_slope(on_backend):
    on_backend.write(
        "small.hpp",
        """struct Small {
          double base = 1, tilt = 0, root = 1;
          KILN_FIELDS(base, tilt, root)
          auto operator()(const auto& at) const { return Integrand{-base - tilt * at.x[0] - sqrt(root), at.grad_u}; }
        };""",
    )
    deck = """
        app: custom
        qfunction: {file: small.hpp, name: Small}
        mesh: {box: {elements: [3]}}
        degree: 3
        parameters: {base: 1, tilt: 0, root: 1}
        materials: {all: {base: base, tilt: tilt, root: root}}
        boundaries: {xmin: {u: 0}}
        report: {mean: {integral: u}}
        gradient: {by: [tilt, root]}"""
    for base, tilt in [(1, 2e-8), (1, 1e-9), (1e9, 1), (1e7, 0)]:
        found = on_backend.run(deck, set={"parameters.base": base, "parameters.tilt": tilt}).summary["gradient"]["mean"]
        assert found["tilt"] == pytest.approx(5 / 24, rel=1e-8)
        assert found["root"] == pytest.approx(1 / 6, rel=max(1e-8, 1e-13 * base))
    assert "by 'root' is not finite" in on_backend.run(deck, set={"parameters.root": 0}, status=1).stderr


def test_a_force_on_a_point(kiln):
    kiln.write(
        "square.inp",
        "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n*ELEMENT,TYPE=CPS4\n1,1,2,3,4\n*NSET,NSET=left\n1,4\n*NSET,NSET=tip\n3\n",
    )
    deck = """
        app: elasticity
        mesh: {file: square.inp}
        degree: 2
        parameters: {angle: 0.4}
        materials: {all: {young: 10, poisson: 0.3}}
        boundaries: {left: {ux: 0, uy: 0}, tip: {force: [cos(angle), sin(angle)]}}
        report: {hold: {reaction: ux, over: left}}
        gradient: {by: angle}"""
    assert kiln.run(deck).summary["gradient"]["hold"]["angle"] == pytest.approx(math.sin(0.4), rel=1e-9)


def test_gradients_have_the_same_bits_on_any_ranks(on_backend):
    deck = with_gradient(HEAT)[0] + "reproducible: true\n"
    first, second = (on_backend.run(deck, ranks=ranks).summary["gradient"] for ranks in (1, 3))
    assert first == second


REFUSED = [
    ({"gradient.by": "[kk]"}, "Did you mean 'k'"),
    ({"gradient.of": "[meen]"}, "Did you mean 'mean'"),
    ({"report.top": "{max: T}", "gradient.of": "top"}, "only a probe, an integral"),
    ({"time": "{end: 1, step: 1}"}, "only a steady solve has gradients"),
    ({"mesh.box.upper": "[k, 1]"}, "mesh.box.upper.0: this depends on 'k'"),
    ({"mesh.map": "[x * wall, y]"}, "mesh.map: this depends on 'wall'"),
    ({"report.slope.at": "[growth, 0.5]"}, "this depends on 'growth'"),
    ({"tables.bump": "[[0, 1], [9, h]]"}, "this depends on 'k'"),
    ({"materials.all.source": "if(x < wall / 3, 1, 2)"}, "'wall' moves the jump at its '<'"),
    ({"materials.all.source": "if(max(x - wall / 3, 0), 1, 2)"}, "'wall' moves the jump at its 'if'"),
    ({"gradient.by": "[k, k]"}, "'k' is given twice"),
    ({"materials.all.conductivity": "-k"}, "must be above 0"),
]


@pytest.mark.parametrize(("changes", "message"), REFUSED)
def test_refusals(kiln, changes, message):
    assert message in kiln.run(with_gradient(HEAT)[0], set=changes, status=2).stderr


def test_a_floating_body_has_no_gradient_of_its_mean(kiln):
    changes = {
        "boundaries": "null",
        "materials.all": "{conductivity: k, source: x - 0.5}",
        "report": "{mean: {integral: T}}",
    }
    assert "depends on what it leaves open" in kiln.run(with_gradient(HEAT)[0], set=changes, status=1).stderr
