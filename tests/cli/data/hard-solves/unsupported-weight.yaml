# Nothing holds this weight, though it is tiny beside the force that stretches the block.
app: elasticity
mesh: {box: {elements: [8, 8], upper: [0.1, 0.1]}}
degree: 2
materials: {all: {young: 210e9, poisson: 0.3, body_force: [0, -77000]}}
boundaries: {xmin: {ux: 0}, xmax: {ux: 1e-4}}
