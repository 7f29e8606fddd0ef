kiln_layer(operator PUBLIC kiln_space)
