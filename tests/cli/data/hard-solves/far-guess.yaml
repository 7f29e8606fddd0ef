# The root is T = 0, and the first guess has a huge residual.
app: heat
mesh: {box: {elements: [8, 8]}}
degree: 2
materials: {all: {conductivity: 1, source: 1 - exp(T)}}
boundaries: {xmin: {temperature: 0}}
initial: 30
solver: {max_newton_iterations: 100}
report: {middle: {probe: T, at: [0.5, 0.5], expect: 0, within: 1e-5}}
