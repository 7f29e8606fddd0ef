# One period of a steel bar's first mode, in SI units.
app: custom
qfunction: {file: forms.hpp, name: Bar, components: 2}
mesh: {box: {elements: [20, 4], upper: [1, 0.1]}}
degree: 2
parameters: {E: 2e11, rho: 7800, c: sqrt(E / rho)}
materials: {all: {young: E, density: rho}}
boundaries: {xmin: {u: 0}}
initial: {u0: 1e-3 * sin(pi * x / 2)}
time: {end: 4 / c, step: 0.1 / c}
report: {tip: {probe: 1000 * u0, at: [1, 0.05], expect: 1, within: 1e-3}}
