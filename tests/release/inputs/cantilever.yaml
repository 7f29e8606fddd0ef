# A thin steel beam, clamped at one end and sagging under its weight, in SI units.
# Expected value: Timoshenko's beam theory, which is good to about a part in 200 for a beam this slender.
app: elasticity
mesh:
  box: {elements: [10, 2], upper: [length, depth]}
degree: 4
parameters: {length: 1, depth: 0.1, E: 210e9, nu: 0.3, weight: 7850 * 9.81}
materials:
  all: {model: linear, plane: stress, young: E, poisson: nu, body_force: [0, -weight]}
boundaries:
  xmin: {ux: 0, uy: 0}
solver: {tolerance: 1e-8}
report:
  sag:
    probe: -uy
    at: [length, depth / 2]
    expect: weight * length^2 / E * (1.5 * (length / depth)^2 + 1.2 * (1 + nu))
    within: 3e-7
  bending: {probe: stress_xx, at: [length / 2, depth], expect: 0.75 * weight * length^2 / depth, within: 6e3}
