kiln_layer(planner PUBLIC kiln_runtime)
