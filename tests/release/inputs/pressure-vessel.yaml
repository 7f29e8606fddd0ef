# A quarter of a long, thick cylinder under pressure from inside. Expected values: Lamé's solution.
app: elasticity
mesh:
  box: {elements: [4, 4], lower: [a, 0], upper: [b, pi / 2]}
  map: [x * cos(y), x * sin(y)]
degree: 4
parameters: {a: 1, b: 2, p: 100, E: 210e3, nu: 0.3, A: p * a^2 / (b^2 - a^2)}
materials:
  all: {model: linear, plane: strain, young: E, poisson: nu}
boundaries:
  xmin: {pressure: p}
  ymin: {uy: 0}
  ymax: {ux: 0}
report:
  widening: {probe: ux, at: [a, 0], expect: (1 + nu) / E * A * ((1 - 2 * nu) * a + b^2 / a), within: 1e-9}
  hoop: {probe: stress_yy, at: [a, 0], expect: A * (1 + b^2 / a^2), within: 0.05}
  axial: {probe: stress_zz, at: [1.1, 1.1], expect: 2 * nu * A, within: 0.01}
