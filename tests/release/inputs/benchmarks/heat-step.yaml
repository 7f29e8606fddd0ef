# Implicit steps of nonlinear heat, with 10.2 million unknowns. Expected value: the exact heat that the source adds.
app: heat
mesh:
  box: {elements: [54, 54, 54], kershaw: 0.7}
degree: 4
materials:
  all: {conductivity: 1 + T^2, source: 100 * sin(pi * x) * sin(pi * y) * sin(pi * z)}
time: {end: 0.02, step: 0.005}
solver: {preconditioner: multigrid, tolerance: 1e-8}
report:
  heat: {integral: T, expect: 2 * (2 / pi)^3, within: 1e-7}
output: {fields: false}
