kiln_tests(basis LIBRARIES kiln_basis)
