# A population that spreads from one side of a square into a habitat with a lethal far side.
app: custom
qfunction: {crate: ., name: Fisher}
mesh: {box: {elements: [6, 6]}}
degree: 3
materials:
  all: {diffusivity: 0.1, crowding: 2, rate: 1}
boundaries:
  xmin: {u: 1 + y / 2}
  xmax: {u: 0}
initial: 1 - x
report:
  population: {integral: u}
