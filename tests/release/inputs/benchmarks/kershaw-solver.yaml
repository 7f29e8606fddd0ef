# The pressure-solver benchmark as nekRS ships it: 8,000 elements of degree 7, 2.8 million unknowns.
# Its README gives 28 iterations and 0.197 s on an A100.
# Expected value: a stand-alone kernel under Jacobi and CG, which took 2,000 iterations to 1e-8.
app: heat
mesh:
  box: {elements: [20, 20, 20], lower: [-0.5, -0.5, -0.5], upper: [0.5, 0.5, 0.5], kershaw: 0.3}
degree: 7
quadrature: {rule: lobatto, points: 8}
materials:
  all: {conductivity: 1, source: 3 * pi^2 * sin(pi * x) * sin(pi * y) * sin(pi * z)}
boundaries:
  all: {temperature: 0}
solver: {preconditioner: multigrid, tolerance: 1e-8}
report:
  size: {l2_norm: T, expect: 0.0580460037, within: 1e-7}
output: {fields: false}
