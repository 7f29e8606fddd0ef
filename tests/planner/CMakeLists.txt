kiln_tests(planner LIBRARIES kiln_planner)
