add_test(NAME project.layers COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

add_test(NAME project.apps COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/apps.cmake)

add_test(NAME project.version COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/repository
                                      -P ${CMAKE_CURRENT_SOURCE_DIR}/version.cmake)

# Writes the C++ blocks of docs/NAME.md as the program NAME.cpp, and sets `printed` to the page's text block.
function(kiln_page_program name)
  set(page ${PROJECT_SOURCE_DIR}/docs/${name}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  string(REGEX MATCH "```text\n([^`]+)```" printed "${text}")
  set(printed "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(code "")
  while(text MATCHES "```cpp\n([^`]+)```(.*)")
    string(APPEND code "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
  endwhile()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@code@" @ONLY)
endfunction()

# This leaves programs in work/bin, for the tests that require the fixture.
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
kiln_page_program(driver)
add_test(NAME project.install
         COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${work}
                 -DPAGES=${CMAKE_CURRENT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(project.install PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" TIMEOUT 900 FIXTURES_SETUP installed)

kiln_cli_test(project.outside ${CMAKE_CURRENT_SOURCE_DIR}/test_outside.py "not Cuda")
set_property(TEST project.outside APPEND PROPERTY ENVIRONMENT KILN_OUTSIDE=${work}/bin PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
set_tests_properties(project.outside PROPERTIES FIXTURES_REQUIRED installed)

# The examples against the build tree, as add_subdirectory and FetchContent give it. tests/cli runs the mini-app.
add_executable(example_aquifer ${PROJECT_SOURCE_DIR}/examples/aquifer/aquifer.cpp)
target_link_libraries(example_aquifer PRIVATE Kiln::driver)
add_executable(example_bratu ${PROJECT_SOURCE_DIR}/examples/standalone/bratu.cpp)
target_link_libraries(example_bratu PRIVATE Kiln::kiln)
add_test(NAME project.example COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_bratu>)
set_tests_properties(project.example PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" PASS_REGULAR_EXPRESSION "hottest = 0.3289524 ")

# The library's tutorial: its C++ blocks are the program, and its text block is what that must print.
kiln_page_program(library-tutorial)
add_executable(example_tutorial ${CMAKE_CURRENT_BINARY_DIR}/library-tutorial.cpp)
target_link_libraries(example_tutorial PRIVATE Kiln::kiln)
add_test(NAME project.tutorial COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_tutorial>)
set_tests_properties(project.tutorial PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" PASS_REGULAR_EXPRESSION "${printed}$")
