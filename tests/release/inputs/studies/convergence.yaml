# The L2 error of steady heat on a curved mesh falls at order degree + 1.
#   kiln study inputs/studies/convergence.yaml --repeat 1
app: heat
mesh:
  box: {elements: [2, 2]}
  map: [x + 0.1 * sin(pi * y), y + 0.1 * sin(pi * x)]
degree: 2
materials:
  all: {conductivity: 1, source: 8 * exp(x) * sin(3 * y)}
boundaries:
  all: {temperature: exp(x) * sin(3 * y)}
solver: {preconditioner: jacobi, tolerance: 1e-13}
report:
  error: {l2_norm: T - exp(x) * sin(3 * y)}
sweep:
  degree: [1, 2, 3, 4, 5]
  mesh.refine: [0, 1, 2, 3]
