kiln_layer(basis PUBLIC kiln_core)
