# Air between a warm wall and a cool one, in metres, seconds and kelvin, at Rayleigh number 10,000. It starts at rest.
# Expected value: the Nusselt number of de Vahl Davis's benchmark, 2.243, which finer solutions put at 2.2448.
app: flow
parameters:
  nu: 1.5e-5
  alpha: nu / 0.71
  width: 0.02
  rise: 1e4 * nu * alpha * 300 / (9.81 * width^3)
mesh: {box: {elements: [4, 4], upper: [width, width]}}
degree: 6
materials:
  all: {viscosity: nu, diffusivity: alpha, force: [0, 9.81 * (T - 300) / 300]}
boundaries:
  xmin: {temperature: 300 + rise / 2}
  xmax: {temperature: 300 - rise / 2}
initial: {T: 300 + rise * (0.5 - x / width)}
time: {end: 8, cfl: 0.8}
output: {report_every: 50}
report:
  heat_flow: {reaction: T, over: xmin, expect: 2.2448 * alpha * rise, within: 0.05%}
