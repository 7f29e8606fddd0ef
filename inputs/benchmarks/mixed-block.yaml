# An incompressible cube, bonded at its base, under a shear and its own weight. Expected values: the loads' totals.
app: elasticity
mesh: {box: {elements: [32, 32, 32]}}
degree: 2
formulation: mixed
materials: {all: {young: 1, poisson: 0.5, body_force: [0, 0, -0.02]}}
boundaries:
  zmin: {ux: 0, uy: 0, uz: 0}
  zmax: {traction: [0.01, 0, 0]}
solver: {preconditioner: multigrid, tolerance: 1e-8}
report:
  shear: {reaction: ux, over: zmin, expect: -0.01, within: 1e-7}
  weight: {reaction: uz, over: zmin, expect: 0.02, within: 1e-7}
output: {fields: false}
