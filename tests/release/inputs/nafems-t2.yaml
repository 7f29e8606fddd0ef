# NAFEMS T2: a bar that radiates from one end, in kelvin. Expected value: the root of that end's heat balance.
app: heat
mesh:
  box: {elements: [4], upper: [0.1]}
degree: 4
parameters: {emissivity: 0.98, sigma: 5.67e-8, ambient: 300}
materials:
  all: {conductivity: 55.6}
boundaries:
  xmin: {temperature: 1000}
  xmax: {flux: emissivity * sigma * (ambient^4 - T^4)}
initial: 1000
report:
  end: {probe: T, at: [0.1], expect: 927.0076, within: 1e-4}
