# A very large film coefficient holds the wall at 100. The exact value is 100.5.
app: heat
mesh: {box: {elements: [16, 16]}}
degree: 2
materials: {all: {conductivity: 1, source: 1}}
boundaries: {xmin: {flux: 1e10 * (100 - T)}}
report: {far: {probe: T, at: [1, 0.5], expect: 100.5, within: 1e-4}}
