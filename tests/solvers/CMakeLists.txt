kiln_tests(solvers CUDA LIBRARIES kiln_solvers RANKS 4)
