kiln_tests(jit CUDA LIBRARIES kiln_runtime RANKS 8)

add_test(NAME jit.clang COMMAND test_jit --gtest_filter=*Sm90:Precompile.*)
set_tests_properties(jit.clang PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT};KILN_GPU_COMPILER=clang" SKIP_RETURN_CODE 77)
