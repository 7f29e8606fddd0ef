"""Times a solve, and a gradient by a conductivity with a million values. usage: gradient.py [auto|cpu|cuda]"""

import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

import kiln

SOURCE = """
struct Linear {
  static constexpr bool is_linear = true;
  auto operator()(const auto& at) const { return Integrand{-10.0, exp(at.known) * at.grad_u}; }
};
struct Nonlinear {
  auto operator()(const auto& at) const { return Integrand{-10.0, exp(at.known + at.u) * at.grad_u}; }
};
struct Square {
  auto operator()(const auto& at) const { return at.u * at.u; }
};"""

runtime = kiln.Runtime(*sys.argv[1:2])
space = kiln.Space(runtime, kiln.box_mesh(runtime, [25, 25, 25], kershaw=0.7), degree=4)
k, u = space.vector(), space.vector()
objective = kiln.Objective.integral(kiln.Quantity(space, kiln.QFunction.from_source(runtime, SOURCE, "Square")))


def seconds(work: Callable[[], object]) -> float:
    runtime.synchronize()
    start = time.perf_counter()
    work()
    runtime.synchronize()
    return time.perf_counter() - start


def measure(name: str) -> None:
    """As in an optimiser's loop: the field moves a little, and the solver keeps its set-up."""
    f = kiln.Operator(space, kiln.QFunction.from_source(runtime, SOURCE, name), known=kiln.Field.value(space, k))
    solver, rounds = kiln.Solver(f, kiln.Constraints(space).fix("all", 0)), []
    for n in range(6):
        k.assign(np.sin((5 + n / 100) * space.coordinates()).prod(axis=0))
        u.fill(0)
        rounds.append((seconds(lambda: solver.solve(u)), seconds(lambda: solver.gradient(objective, u).by(k))))
    solve, gradient = (statistics.median(times) for times in zip(*rounds[1:], strict=True))
    print(f"{name:10} solve {solve:.4f} s, gradient {gradient:.4f} s: {gradient / solve:.2f} solves")


print(f"{runtime.device}, {space.global_size} values")
measure("Linear")
measure("Nonlinear")
