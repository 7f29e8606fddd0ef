kiln_tests(runtime CUDA LIBRARIES kiln_runtime RANKS 4)
