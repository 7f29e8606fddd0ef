# An insulated bar gains 1 K from its source.
app: heat
mesh: {box: {elements: [1000]}}
degree: 2
materials: {all: {conductivity: 1e8, source: 1}}
initial: 300
time: {end: 1, step: 0.1}
report: {hottest: {max: T, expect: 301, within: 1e-3}}
