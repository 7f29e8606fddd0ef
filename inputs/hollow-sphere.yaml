# An eighth of a thick sphere under pressure, in native curved tetrahedra. The expected values are Lamé's.
app: elasticity
mesh: {file: meshes/sphere.msh, simplices: native}
degree: 3
parameters: {a: 100, b: 200, p: 50, E: 210e3, nu: 0.3, k: p * a^3 / (E * (b^3 - a^3))}
materials:
  steel: {young: E, poisson: nu}
boundaries:
  x = 0: {ux: 0}
  y = 0: {uy: 0}
  z = 0: {uz: 0}
  inside: {pressure: p}
report:
  swelling: {probe: ux, at: [a, 0, 0], expect: k * ((1 - 2 * nu) * a + (1 + nu) * b^3 / (2 * a^2)), within: 0.2%}
  hoop_stress: {probe: stress_yy, at: [b, 0, 0], expect: 1.5 * E * k, within: 1%}
  support: {reaction: uz, over: z = 0, expect: -p * pi * a^2 / 4, within: 0.02%}
