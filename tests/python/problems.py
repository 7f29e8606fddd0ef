"""One problem for most tests, so that they share its kernels."""

from types import SimpleNamespace

import kiln

SOURCE = """
struct Drift {
  double wind[2] = {3, -2}, cubic = 0.5, source = 1;
  int unused = 0;
  KILN_FIELDS(wind, cubic, source, unused)
  auto operator()(const auto& at) const {
    const auto drift = dot(first<2>(wind), at.grad_u) + at.u * at.grad_known[0];
    return Integrand{at.u_t + drift + cubic * at.u * at.u * at.u - source, exp(at.known) * at.grad_u};
  }
};
struct Inflow {
  double height = 0.7;
  KILN_FIELDS(height)
  auto operator()(const auto& at) const { return sin(height + at.x[1]); }
};
struct Flux {
  double scale = 2;
  KILN_FIELDS(scale)
  auto operator()(const auto& at) const { return scale * scale * exp(at.known) * at.u * at.grad_u[0]; }
};"""


def drift(runtime, elements=(3, 2)):
    """Neither linear nor symmetric, with a known field of a lower degree."""
    space = kiln.Space(runtime, kiln.box_mesh(runtime, elements, kershaw=0.8), degree=3)
    lower = space.with_degree(2)
    form, inflow, flux = (kiln.QFunction.from_source(runtime, SOURCE, name) for name in ("Drift", "Inflow", "Flux"))
    x, y = lower.coordinates()
    k = 0.3 * x - y * y
    known = kiln.Field.value(lower, k)
    f, fixed = kiln.Operator(space, form, known=known), kiln.Constraints(space).fix("xmin", inflow)
    quantity = kiln.Quantity(space, flux, known=known)
    return SimpleNamespace(**locals())
