# Kovasznay's flow behind a grid at Reynolds number 40, reached from rest. Without `time`, Newton's method finds it.
# Expected values: the exact solution.
app: flow
mesh: {box: {elements: [3, 6], lower: [-0.5, -0.5], upper: [1, 1.5]}}
degree: 6
parameters: {L: 20 - sqrt(400 + 4 * pi^2)}
materials: {all: {viscosity: 1 / 40}}
boundaries:
  all: {velocity: [1 - exp(L * x) * cos(2 * pi * y), L / (2 * pi) * exp(L * x) * sin(2 * pi * y)]}
time: {end: 6, step: 0.0075}
output: {report_every: 50}
report:
  velocity_error: {l2_norm: ux - 1 + exp(L * x) * cos(2 * pi * y), expect: 0, within: 1e-4}
  pressure_error: {l2_norm: p_x + L * exp(2 * L * x), expect: 0, within: 2e-3}
