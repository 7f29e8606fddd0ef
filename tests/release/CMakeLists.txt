# The programs and decks of release 0.1.0 must keep working, so nothing else in this folder is ever edited.
# tutorial.cpp is the code of its library tutorial. The test project.install builds the programs, against an install.
function(kiln_release_program name printed)
  add_test(NAME release.${name} COMMAND ${PROJECT_BINARY_DIR}/tests/project/work/bin/release_${name})
  set_tests_properties(release.${name} PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" FIXTURES_REQUIRED installed
                                                  PASS_REGULAR_EXPRESSION "${printed}")
endfunction()

kiln_release_program(bratu "hottest = 0.3289524 ")
kiln_release_program(tutorial "face 0.50000, loss 0.37500\nface 0.33333, loss 0.44444\n$")
kiln_release_program(headers "sums 1.500 and 3.000\n$")

# Those in subfolders are too large to run here.
file(GLOB decks inputs/*.yaml)
list(LENGTH decks count)
add_test(NAME release.decks COMMAND kiln_program test ${decks} --backend cpu)
set_tests_properties(release.decks PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" TIMEOUT 900
                                              PASS_REGULAR_EXPRESSION "\n${count} passed, 0 failed, 0 with bad input")
