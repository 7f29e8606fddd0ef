# A real part. First: gmsh -3 -bin bracket.geo (about 81,000 curved tetrahedra, and 1.2 million unknowns).
# Expected value: Kiln 0.1.0's at degree 2, with 8.3 million unknowns after splitting. This deck gives 147.52.
# The margin allows for another Gmsh's mesh.
app: elasticity
mesh: {file: bracket.msh, simplices: native}
degree: 3
materials: {steel: {young: 210e3, poisson: 0.3}}
boundaries:
  wall: {ux: 0, uy: 0, uz: 0}
  bore: {traction: [0, 0, -5]}
solver: {tolerance: 1e-8}
report:
  work: {integral: -5 * uz, over: bore, expect: 147.6, within: 0.3}
