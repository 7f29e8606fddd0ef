kiln_tests(operator CUDA LIBRARIES kiln_operators RANKS 2 5)
