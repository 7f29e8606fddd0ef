# Each test_NAME.py runs the program as users do, and is the entry cli.NAME. Its GPU cases are the entry cli.NAME.cuda.
find_program(KILN_TEST_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with pytest, h5py, Matplotlib and VTK")

function(kiln_cli_test name file selection)
  add_test(NAME ${name} COMMAND ${KILN_TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${file} -k ${selection})
  set(environment ${KILN_TEST_ENVIRONMENT} KILN_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kiln
                  KILN_MPIEXEC=${MPIEXEC_EXECUTABLE} PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800)
endfunction()

file(GLOB_RECURSE files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "cli.\\1" name ${file})
  kiln_cli_test(${name} ${file} "not Cuda")
  file(STRINGS ${file} gpu_cases REGEX "^def test_.*(on_backend|[(, ]gpu[,)])")
  if(gpu_cases)
    kiln_cli_test(${name}.cuda ${file} Cuda)
  endif()
endforeach()
