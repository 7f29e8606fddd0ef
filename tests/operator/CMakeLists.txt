kiln_tests(operator CUDA LIBRARIES kiln_operators RANKS 5 PLAIN 2)
