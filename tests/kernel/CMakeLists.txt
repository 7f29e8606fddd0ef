kiln_tests(kernel LIBRARIES kiln_core)
