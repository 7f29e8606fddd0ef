kiln_tests(pointwise LIBRARIES kiln_core)
