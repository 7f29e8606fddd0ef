# A quarter of a glass capillary under pressure, in metres and pascals. Its mesh has hexahedra, prisms, pyramids and
# tetrahedra. The expected values are Lamé's, for plane strain.
app: elasticity
mesh: {file: meshes/layers.msh, simplices: native}
degree: 2
parameters: {a: 20e-6, b: 50e-6, length: 15e-6, p: 3e7, E: 72e9, nu: 0.17, k: p * a^2 / (b^2 - a^2)}
materials:
  glass: {young: E, poisson: nu}
boundaries:
  x = 0: {ux: 0}
  y = 0: {uy: 0}
  bottom: {uz: 0}
  top: {uz: 0}
  bore: {pressure: p}
report:
  swelling: {probe: ux, at: [a, 0, 0], expect: (1 + nu) * k / E * ((1 - 2 * nu) * a + b^2 / a), within: 0.2%}
  hoop_stress: {probe: stress_yy, at: [a, 0, 0], expect: k * (1 + b^2 / a^2), within: 1%}
  axial_force: {reaction: uz, over: top, expect: nu * p * pi * a^2 / 2, within: 0.2%}
