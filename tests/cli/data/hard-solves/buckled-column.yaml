# A column at 1.5 Euler loads with a small side load. The elastica gives 0.789.
app: elasticity
parameters: {h: 0.05, euler: pi^2 * h^3 / 48}
mesh: {box: {elements: [10, 1], lower: [0, -h / 2], upper: [1, h / 2]}}
degree: 3
materials: {all: {model: neo_hookean, young: 1, poisson: 0}}
boundaries: {xmin: {ux: 0, uy: 0}, xmax: {traction: [-1.5 * euler / h, 0.001 * euler / h]}}
report: {tip: {probe: uy, at: [1, 0], expect: 0.789, within: 0.01}}
