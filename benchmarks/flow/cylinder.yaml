# Steady flow past a cylinder at Reynolds number 20. First: gmsh -2 cylinder.geo
# Expected values: Schaefer and Turek's case 2D-1, whose drag and lift coefficients are the forces over 0.002. A reaction
# is the force on the fluid. The pressure in front exceeds that behind by 0.117520.
app: flow
mesh: {file: cylinder.msh}
degree: 6
materials: {fluid: {viscosity: 0.001}}
boundaries:
  inlet: {velocity: [4 * 0.3 * y * (0.41 - y) / 0.41^2, 0]}
  cylinder: {velocity: [0, 0]}
  outlet: {outflow: true}
report:
  drag: {reaction: ux, over: cylinder, expect: -0.002 * 5.579535, within: 0.01%}
  lift: {reaction: uy, over: cylinder, expect: -0.002 * 0.010619, within: 0.1%}
  front: {probe: p, at: [0.15, 0.2]}
  back: {probe: p, at: [0.25, 0.2]}
