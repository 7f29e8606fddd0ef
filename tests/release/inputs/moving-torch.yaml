# A torch crosses an insulated plate that conducts better when hot. Expected value: all of its heat stays in the plate.
app: heat
mesh:
  box: {elements: [12, 6], upper: [2, 1]}
degree: 4
parameters: {power: 1, radius: 0.08, speed: 1.2}
materials:
  all:
    conductivity: 0.01 * (1 + 0.5 * T)
    capacity: 1
    source: power / (pi * radius^2) * exp(-((x - 0.4 - speed * t)^2 + (y - 0.5)^2) / radius^2)
time: {end: 1, step: 0.025}
solver: {preconditioner: jacobi, tolerance: 1e-8}
report:
  heat: {integral: T, expect: power, within: 1e-5}
  hottest: {max: T}
output: {every: 10}
