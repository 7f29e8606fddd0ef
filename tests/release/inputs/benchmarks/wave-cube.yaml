# 2,000 explicit steps of one mode of a cube, with 10.2 million unknowns. Expected value: the exact solution.
app: wave
mesh:
  box: {elements: [54, 54, 54]}
degree: 4
materials:
  all: {speed: 1}
initial: {u: cos(pi * x) * cos(pi * y) * cos(pi * z)}
time: {end: 2, step: 0.001}
report:
  error: {l2_norm: u - cos(pi * x) * cos(pi * y) * cos(pi * z) * cos(sqrt(3) * pi * t), expect: 0, within: 1e-5}
output: {fields: false, report_every: 500}
