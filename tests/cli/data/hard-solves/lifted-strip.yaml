# Lifting the clamp lifts the whole strip by 1 mm.
app: elasticity
mesh: {box: {elements: [10, 1], upper: [1, 0.001]}}
degree: 2
materials: {all: {young: 210e9, poisson: 0.3}}
boundaries: {xmin: {ux: 0, uy: 0.001}}
solver: {tolerance: 1e-8}
report: {tip: {probe: uy, at: [1, 0], expect: 0.001, within: 1e-5}}
