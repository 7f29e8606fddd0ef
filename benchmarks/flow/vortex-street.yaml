# The cylinder sheds vortices at Reynolds number 100: Schaefer and Turek's case 2D-2. First: gmsh -2 cylinder.geo
# shedding.py compares the history with the benchmark.
app: flow
mesh: {file: cylinder.msh}
degree: 6
materials: {fluid: {viscosity: 0.001}}
boundaries:
  inlet: {velocity: [4 * 1.5 * y * (0.41 - y) / 0.41^2, 0]}
  cylinder: {velocity: [0, 0]}
  outlet: {outflow: true}
time: {end: 8, cfl: 0.7}
output: {report_every: 4}
report:
  drag: {reaction: ux, over: cylinder}
  lift: {reaction: uy, over: cylinder}
