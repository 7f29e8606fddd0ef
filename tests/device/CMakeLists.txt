kiln_tests(device CUDA LIBRARIES kiln_runtime PLAIN 1)
