# Two layers in series, with a contrast of 1e11. Series resistances give 0.5.
app: heat
mesh: {box: {elements: [4]}}
degree: 1
materials: {all: {conductivity: "if(x < 0.5, 1e11, 1)"}}
boundaries: {xmin: {temperature: 1}, xmax: {temperature: 0}}
report: {middle: {probe: T, at: [0.75], expect: 0.5, within: 1e-6}}
