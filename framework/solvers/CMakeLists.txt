kiln_layer(solvers PUBLIC kiln_linalg)
