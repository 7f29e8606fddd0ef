add_test(NAME project.layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_test(NAME project.install
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                 -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(project.install PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" TIMEOUT 900)

# The same example against the build tree, as add_subdirectory and FetchContent give it.
add_executable(example_bratu ${PROJECT_SOURCE_DIR}/examples/standalone/bratu.cpp)
target_link_libraries(example_bratu PRIVATE Kiln::kiln)
add_test(NAME project.example COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_bratu>)
set_tests_properties(project.example PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" PASS_REGULAR_EXPRESSION "hottest = 0.3289524 ")
