kiln_layer(space PUBLIC kiln_linalg kiln_mesh kiln_basis)
