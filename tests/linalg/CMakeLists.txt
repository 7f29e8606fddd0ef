kiln_tests(linalg CUDA LIBRARIES kiln_linalg RANKS 3 PLAIN 1 2)
