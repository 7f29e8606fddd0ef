# Ten modes of the part in bracket.yaml, with about 1.2 million unknowns.
app: elasticity
mesh: {file: bracket.msh, simplices: native}
degree: 3
materials: {steel: {young: 210e3, poisson: 0.3, density: 7.85e-9}}
boundaries: {wall: {ux: 0, uy: 0, uz: 0}}
modes: 10
report:
  first: {frequency: 1}
  tenth: {frequency: 10}
output: {fields: false}
