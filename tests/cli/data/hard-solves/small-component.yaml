# The second component solves b^3 + b = 10, whatever its equation's scale.
app: custom
qfunction: {file: forms.hpp, name: TwoScales, components: 2}
mesh: {box: {elements: [8, 8]}}
degree: 2
materials: {all: {big: 1e11, small: 1}}
boundaries: {xmin: {u0: 0}, xmax: {u0: 0}}
report: {b: {probe: u1, at: [0.5, 0.5], expect: 2, within: 1e-6}}
