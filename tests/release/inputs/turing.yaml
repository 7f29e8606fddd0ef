# Two reacting species leave their uniform state and form spots.
# Expected values: in any steady state the activator's mean is the sum of the supplies, a + b; and it is not uniform.
app: custom
qfunction: {file: turing.hpp, name: Schnakenberg, components: 2}
mesh:
  box: {elements: [6, 6]}
degree: 4
parameters: {a: 0.1, b: 0.9}
materials:
  all: {diffusivity: [0.002, 0.04], supply: [a, b], rate: 1}
initial: {u0: a + b + 0.1 * cos(3 * pi * x) * cos(3 * pi * y), u1: b / (a + b)^2}
time: {end: 30, step: 0.5}
solver: {preconditioner: jacobi, tolerance: 1e-6}
report:
  mean: {integral: u0, expect: a + b, within: 1e-3}
  has_spots: {max: u0 > 2 * (a + b), expect: 1, within: 0}
output: {every: 20}
