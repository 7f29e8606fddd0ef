import math

import pytest

HEADER = """#include <cmath>

struct Fisher {
  double diffusivity = 1, rate = 0;
  KILN_FIELDS(diffusivity, rate)
  auto operator()(const auto& at) const {
    return Integrand{-rate * at.u * (1 - at.u), diffusivity * at.grad_u};
  }
};

struct Leak {
  double conductance = 0;
  KILN_FIELDS(conductance)
  auto operator()(const auto& at) const { return Integrand{conductance * at.u}; }
};

struct Late {
  static constexpr bool uses_rate = true;
  auto operator()(const auto& at) const { return Integrand{select(at.t > 0, 2 * at.u_t, 0.0) + at.u}; }
};

struct Slow {
  auto operator()(const auto& at) const { return Integrand{2 * at.u_t + at.u}; }
};
"""

DECK = """app: custom
qfunction: {file: my physics/fisher.hpp, name: Fisher}
mesh: {box: {elements: [2]}}
degree: 4
materials:
  all: {diffusivity: 2, rate: 0}
initial: 0.5
solver: {preconditioner: jacobi}
report:
  end: {probe: u, at: [1]}
"""
TIME = {"time": "{end: 1, step: 0.02}"}


@pytest.fixture(autouse=True)
def header(kiln):
    kiln.write("my physics/fisher.hpp", HEADER)


def test_boundary_terms_and_baked_fields(on_backend):
    leak = "{qfunction: {name: Leak}, conductance: 3, flux: 1}"
    run = on_backend.run(DECK, set={"boundaries.xmin.u": 1, "boundaries.xmax": leak, "qfunction.bake": "[diffusivity]"})
    assert run.report["end"] == pytest.approx(0.6)  # 2 (u - 1) = 1 - 3 u


def test_a_time_block_adds_the_rate(kiln):
    run = kiln.run(DECK, set={**TIME, "materials.all.rate": 1})
    assert run.report["end"] == pytest.approx(1 / (1 + math.exp(-1)), abs=1e-5)


def test_a_weak_form_may_have_its_own_rate(kiln):
    run = kiln.run(DECK, set={**TIME, "qfunction.name": "Slow", "materials": "null"})
    assert run.report["end"] == pytest.approx(0.5 * math.exp(-0.5), abs=1e-5)


def test_a_stated_rate_counts_though_the_first_state_hides_it(kiln):
    run = kiln.run(DECK, set={**TIME, "qfunction.name": "Late", "materials": "null"})
    assert run.report["end"] == pytest.approx(0.5 * math.exp(-0.5), abs=1e-5)


def test_a_near_null_space_must_suit_the_field(kiln):
    run = kiln.run(DECK, set={"qfunction.near_null_space": "constants", "boundaries.xmin.u": 3})
    assert run.report["end"] == pytest.approx(3)
    message = kiln.run(DECK, set={"qfunction.near_null_space": "rigid", "qfunction.components": 2}, status=2).stderr
    assert "near_null_space" in message and "each direction" in message


@pytest.mark.parametrize("wrong", ["difusivity * at.grad_u", "diffusivity * at.grad"])
def test_a_mistake_in_the_header_is_reported_at_its_line(on_backend, wrong):
    on_backend.write("my physics/fisher.hpp", HEADER.replace("diffusivity * at.grad_u", wrong))
    run = on_backend.run(DECK, status=2, ranks=2)
    assert "fisher.hpp:7" in run.stderr or "fisher.hpp(7)" in run.stderr
    assert "element_kernel" not in run.stderr
    assert run.stderr.count("deck.yaml:2") == 1 and not run.output.exists()


def test_a_misspelt_field_is_reported_at_the_decks_line(kiln):
    message = kiln.run(DECK.replace("rate: 0", "rat: 0"), status=2).stderr
    assert "deck.yaml:6" in message and "Did you mean 'rate'" in message and "diffusivity" in message
    assert "deck.yaml:2" in kiln.run(DECK.replace("Fisher}", "Fisher, bake: [rat]}"), status=2).stderr
    assert "KILN_FIELDS" in kiln.run(DECK.replace("Fisher}", "Slow}"), status=2).stderr
    assert "deck.yaml:6" in kiln.run(DECK.replace("rate: 0", "rate: w"), status=2).stderr
