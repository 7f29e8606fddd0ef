# Weak scaling of plain CG, for BP5 at degree 7. See docs/scaling.md.
app: bakeoff
problem: bp5
mesh:
  box: {elements: [20, 20, 20], periodic: [x, y, z], kershaw: 0.3}
degree: 7
sweep:
  nodes_per_rank: [2.75e6, 1e7]
  ranks: [1, 8, 64, 512, 4096]
