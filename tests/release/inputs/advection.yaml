# A blob spreads while a flow carries it a quarter of the way round. Expected value: the exact solution.
app: custom
qfunction: {file: advection.hpp, name: Advection, bake: [turning_rate]}
mesh:
  box: {elements: [8, 8], lower: [-1, -1], upper: [1, 1]}
degree: 6
parameters: {D: 0.002, s: 0.015}
materials:
  all: {diffusivity: D, turning_rate: 1}
boundaries:
  all: {u: 0}
initial: exp(-((x - 0.5)^2 + y^2) / s)
time: {end: pi / 2, step: pi / 300}
solver: {preconditioner: jacobi, tolerance: 1e-8}
report:
  error:
    l2_norm: u - s / (s + 4 * D * t) * exp(-((x - 0.5 * cos(t))^2 + (y - 0.5 * sin(t))^2) / (s + 4 * D * t))
    expect: 0
    within: 2e-4
output: {every: 50}
