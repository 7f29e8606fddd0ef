kiln_tests(kernel LIBRARIES kiln_core)
target_include_directories(test_kernel PRIVATE ${PROJECT_SOURCE_DIR}/qfunctions)
