kiln_tests(io LIBRARIES kiln_io RANKS 3)
