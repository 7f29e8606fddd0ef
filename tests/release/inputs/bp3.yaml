# Bake-off problem 3, the Laplace operator, on a small sheared mesh. Expected value: libCEED, same mesh and degree.
app: bakeoff
problem: bp3
mesh:
  box: {elements: [6, 6, 6], kershaw: 0.3}
degree: 2
report:
  energy: {expect: 5.68564846547364, within: 1e-11}
