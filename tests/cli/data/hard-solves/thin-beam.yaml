# A cantilever 500 times as long as it is thick, against beam theory.
app: elasticity
parameters: {h: 0.002}
mesh: {box: {elements: [20, 1], upper: [1, h]}}
degree: 3
materials: {all: {young: 2e11, poisson: 0}}
boundaries: {xmin: {ux: 0, uy: 0}, xmax: {traction: [0, 1 / h]}}
report: {tip: {probe: uy / (4 / (2e11 * h^3)), at: [1, h / 2], expect: 1, within: 2e-3}}
