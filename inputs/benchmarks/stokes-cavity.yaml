# A lid drives slow flow in a cube, with 860,000 unknowns.
# Expected value: a flow without divergence has no mean in a closed box.
app: custom
qfunction:
  file: stokes-cavity.hpp
  name: Stokes
  fields: {velocity: {components: 3}, pressure: {degree: 1}}
mesh: {box: {elements: [32, 32, 32]}}
degree: 2
boundaries:
  all: {velocity: 0}
  zmax: {velocity0: 16 * x * (1 - x) * y * (1 - y)}
solver: {tolerance: 1e-8}
report:
  mean: {integral: velocity0, expect: 0, within: 1e-8}
  centre: {probe: velocity0, at: [0.5, 0.5, 0.5]}
output: {fields: false}
