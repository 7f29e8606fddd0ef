kiln_tests(rust CUDA LIBRARIES kiln_operators)
