# A plane wave, with 4,225 unknowns.
app: custom
qfunction: {file: forms.hpp, name: Helmholtz}
mesh: {box: {elements: [16, 16]}}
degree: 4
parameters: {k: 40}
materials: {all: {k: k}}
boundaries: {all: {u: sin(k * (0.6 * x + 0.8 * y))}}
report: {error: {l2_norm: u - sin(k * (0.6 * x + 0.8 * y)), expect: 0, within: 0.05}}
