kiln_layer(runtime PUBLIC kiln_jit)
