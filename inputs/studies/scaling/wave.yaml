# Weak scaling of 500 explicit steps, which are short enough for the finest mesh. See docs/scaling.md.
app: wave
mesh:
  box: {elements: [35, 35, 35], periodic: [x, y, z]}
degree: 4
materials:
  all: {speed: 1}
initial: {u: cos(2 * pi * x) * cos(2 * pi * y) * cos(2 * pi * z)}
time: {end: 0.025, step: 5e-5}
report:
  error: {l2_norm: u - cos(2 * pi * x) * cos(2 * pi * y) * cos(2 * pi * z) * cos(2 * sqrt(3) * pi * t)}
output: {report_every: 500}
sweep:
  nodes_per_rank: [2.75e6, 1e7]
  ranks: [1, 8, 64, 512, 4096]
