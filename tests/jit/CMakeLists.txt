kiln_tests(jit CUDA LIBRARIES kiln_runtime RANKS 8)
