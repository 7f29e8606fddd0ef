kiln_layer(comm PUBLIC kiln_core MPI::MPI_CXX)
