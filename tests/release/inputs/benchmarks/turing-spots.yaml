# The first steps of two reacting species, with 5.1 million unknowns. Expected values: the reaction only moves matter
# between the species, so their sum changes by supply and decay alone, which balance at the start.
app: custom
qfunction: {file: ../turing.hpp, name: Schnakenberg, components: 2}
mesh:
  box: {elements: [400, 400]}
degree: 4
parameters: {a: 0.1, b: 0.9}
materials:
  all: {diffusivity: [0.002, 0.04], supply: [a, b], rate: 1}
initial: {u0: a + b + 0.1 * cos(3 * pi * x) * cos(3 * pi * y), u1: b / (a + b)^2}
time: {end: 0.1, step: 0.05}
solver: {preconditioner: multigrid, tolerance: 1e-6}
report:
  total: {integral: u0 + u1, expect: a + b + b / (a + b)^2, within: 1e-4}
output: {fields: false}
