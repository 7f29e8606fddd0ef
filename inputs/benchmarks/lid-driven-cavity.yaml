# The steady lid-driven cavity at Reynolds number 1000. centre.csv has u along the vertical centre line.
# Expected value: the least of that, in Botella and Peyret's spectral solution.
app: flow
mesh: {box: {elements: [12, 12]}}
degree: 7
materials: {all: {viscosity: 1 / 1000}}
boundaries:
  ymax: {velocity: [1, 0]}
report:
  least: {probe: ux, at: [0.5, 0.1717], expect: -0.38857, within: 0.2%}
  centre: {line: ux, from: [0.5, 0], to: [0.5, 1], points: 1001}
