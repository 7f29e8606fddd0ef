# Weak scaling of the Kershaw solve, made periodic so that all ranks have the same neighbours. See docs/scaling.md.
app: heat
mesh:
  box: {elements: [20, 20, 20], periodic: [x, y, z], kershaw: 0.3}
degree: 7
quadrature: {rule: lobatto, points: 8}
materials:
  all: {conductivity: 1, source: 12 * pi^2 * sin(2 * pi * x) * sin(2 * pi * y) * sin(2 * pi * z)}
solver: {preconditioner: multigrid, tolerance: 1e-8}
report:
  size: {l2_norm: T}
sweep:
  nodes_per_rank: [2.75e6, 1e7]
  ranks: [1, 8, 64, 512, 4096]
