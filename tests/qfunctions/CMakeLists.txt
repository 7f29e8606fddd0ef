kiln_tests(qfunctions CUDA LIBRARIES kiln_operators)
