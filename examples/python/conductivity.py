"""Recovers a plate's conductivity from its temperature at 196 probes. usage: conductivity.py [PICTURE.png]"""

import sys
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import minimize

import kiln

FORM = """struct Plate {  // The known field is the logarithm of the conductivity.
  static constexpr bool is_linear = true;
  auto operator()(const auto& at) const { return Integrand{-10.0, exp(at.known) * at.grad_u}; }
};"""
SMOOTH = "struct Smooth { auto operator()(const auto& at) const { return Integrand{Zero{}, 1e-6 * at.grad_u}; } };"

runtime = kiln.Runtime()
space = kiln.Space(runtime, kiln.box_mesh(runtime, [12, 12]), degree=2)
x, y = space.coordinates()
truth = np.exp(-((x - 0.3) ** 2 + (y - 0.65) ** 2) / 0.02) - 0.7 * np.exp(-((x - 0.7) ** 2 + (y - 0.3) ** 2) / 0.02)
log_k, u = truth.copy(), space.vector()  # The operator sees every change of this array.
plate = kiln.Operator(space, kiln.QFunction.from_source(runtime, FORM, "Plate"), known=kiln.Field.value(space, log_k))
smooth = kiln.Operator(space, kiln.QFunction.from_source(runtime, SMOOTH, "Smooth"))
solver = kiln.Solver(plate, kiln.Constraints(space).fix("all", 0), tolerance=1e-8)
probes = np.stack(np.meshgrid(*[np.linspace(0.04, 0.96, 14)] * 2), axis=-1).reshape(-1, 2)
solver.solve(u)
measured = kiln.evaluate(space, u, probes)


def cost(guess: Any) -> tuple[float, Any]:
    log_k[:] = guess
    solver.solve(u)
    miss = kiln.evaluate(space, u, probes) - measured
    gradient = solver.gradient(kiln.Objective.dot(kiln.evaluate_transposed(space, miss, probes)), u)
    roughness = np.empty_like(guess)
    smooth.apply(guess, roughness)
    return (miss @ miss + guess @ roughness) / 2, gradient.by(log_k).numpy() + roughness


found = minimize(cost, 0 * truth, jac=True, method="L-BFGS-B", options={"maxiter": 400, "ftol": 0, "gtol": 0}).x
print(f"The conductivity's logarithm is off by {np.linalg.norm(found - truth) / np.linalg.norm(truth):.1%}.")

for picture in sys.argv[1:]:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    for place, (title, values) in enumerate({"True conductivity": truth, "Found from the probes": found}.items()):
        axes = figure.add_subplot(1, 2, place + 1, title=title, aspect="equal")
        colours = axes.tripcolor(x, y, np.exp(values), shading="gouraud", vmin=0.4, vmax=2.8)
    axes.plot(*probes.T, "w.", markersize=2)
    figure.colorbar(colours)
    figure.savefig(picture, dpi=100)
