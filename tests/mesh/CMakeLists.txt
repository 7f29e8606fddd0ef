kiln_tests(mesh LIBRARIES kiln_mesh RANKS 3 5)
