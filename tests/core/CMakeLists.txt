kiln_tests(core LIBRARIES kiln_core)
