# The Taylor-Green vortex at Reynolds number 1600, on nekRS's mesh and step: 16 million nodes and 3,000 steps, for a GPU.
# Expected values: the High-Order CFD Workshop's 512^3 spectral simulation.
app: flow
mesh:
  box: {elements: [36, 36, 36], lower: [-pi, -pi, -pi], upper: [pi, pi, pi], periodic: [x, y, z]}
degree: 7
materials: {all: {viscosity: 1 / 1600}}
initial: {ux: sin(x) * cos(y) * cos(z), uy: -cos(x) * sin(y) * cos(z)}
time: {end: 9, step: 0.003, order: 3}
output: {fields: false, report_every: 100}
report:
  energy: {integral: (ux^2 + uy^2 + uz^2) / 2 / (2 * pi)^3, expect: 0.086404, within: 2e-4}
  enstrophy: {integral: ((uz_y - uy_z)^2 + (ux_z - uz_x)^2 + (uy_x - ux_y)^2) / 2 / (2 * pi)^3, expect: 10.284, within: 0.15}
