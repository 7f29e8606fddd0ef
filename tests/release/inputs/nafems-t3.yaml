# NAFEMS T3: a steel bar whose end temperature rises and falls. Expected value: the Fourier series.
app: heat
mesh:
  box: {elements: [8], upper: [0.1]}
degree: 4
materials:
  all: {conductivity: 35, capacity: 7200 * 440.5}
boundaries:
  xmin: {temperature: 0}
  xmax: {temperature: 100 * sin(pi * t / 40)}
initial: 0
time: {end: 32, step: 0.25}
report:
  inside: {probe: T, at: [0.08], expect: 36.6031, within: 1e-3}
