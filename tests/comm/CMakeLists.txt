kiln_tests(comm LIBRARIES kiln_comm RANKS 3)
