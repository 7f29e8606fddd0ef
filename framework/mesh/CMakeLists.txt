kiln_layer(mesh PUBLIC kiln_comm kiln_basis)
