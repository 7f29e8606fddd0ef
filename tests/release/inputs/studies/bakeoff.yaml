# The bake-off plots: throughput against size, for each problem and degree. The sizes suit a GPU.
#   kiln study inputs/studies/bakeoff.yaml
app: bakeoff
problem: bp3
mesh:
  box: {elements: [6, 6, 6], kershaw: 0.3}
degree: 4
sweep:
  problem: [bp1, bp3, bp5]
  degree: [2, 4, 7]
  nodes_per_rank: [3e4, 1e5, 3e5, 1e6, 3e6, 1e7]
