if(NOT KILN_PYTHON)
  return()
endif()

set(pytest ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider)
add_test(NAME python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR} -k "not Cuda")
add_test(NAME python.cuda COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR} -k Cuda)
add_test(NAME python.3ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${pytest} -x
                                    ${CMAKE_CURRENT_SOURCE_DIR}/test_parallel.py -k "not Cuda")
# The package as it was built, with its stub, and the examples that use it.
add_test(NAME python.types WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/python
         COMMAND ${Python_EXECUTABLE} -m mypy --config-file ${PROJECT_SOURCE_DIR}/pyproject.toml kiln
                 ${PROJECT_SOURCE_DIR}/examples/python)
set(environment ${KILN_TEST_ENVIRONMENT} PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
                KILN_MPIEXEC=${MPIEXEC_EXECUTABLE})
set_tests_properties(python python.cuda python.3ranks python.types PROPERTIES ENVIRONMENT "${environment}"
                     SKIP_RETURN_CODE 77 TIMEOUT 900)
