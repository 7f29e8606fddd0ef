# A clamped block under its weight, with 9.2 million unknowns.
# Expected value: by the balance of moments, the integral of stress_zz is minus the weight times the centre's height.
app: elasticity
mesh:
  box: {elements: [36, 36, 36], kershaw: 0.7}
degree: 4
materials:
  all: {model: linear, young: 1, poisson: 0.3, body_force: [0, 0, -1]}
boundaries:
  zmin: {ux: 0, uy: 0, uz: 0}
solver: {preconditioner: multigrid, tolerance: 1e-8}
report:
  load: {integral: stress_zz, expect: -0.5, within: 1e-7}
output: {fields: false}
