find_package(GTest REQUIRED)

# Tests share one kernel cache in the build folder, and may run as root and with more ranks than cores.
set(KILN_TEST_ENVIRONMENT
    KILN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1)
if(KILN_SANITIZE)
  # The test device maps its own pages, in which a sanitizer cannot see where an array ends.
  list(APPEND KILN_TEST_ENVIRONMENT KILN_TEST_DEVICE=0)
endif()

add_library(kiln_test_main STATIC support/main.cpp)
target_include_directories(kiln_test_main PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_test_main PUBLIC kiln_comm GTest::gtest)
target_compile_definitions(kiln_test_main PUBLIC KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
kiln_compile_options(kiln_test_main)

# kiln_tests(NAME [CUDA] LIBRARIES ... [RANKS ...] [PLAIN ...]) builds the current folder as test_NAME. Its tests run on
# one rank, and suites with "Parallel" in their name again on each count in RANKS. With CUDA, tests with "Cuda" in their name
# are an entry of their own, so that they show as skipped where there is no GPU.
#
# The CPU backend is the test device in all of these. For each count of ranks in PLAIN, the tests also run on the plain CPU
# that users get.
function(kiln_tests name)
  cmake_parse_arguments(tests "CUDA" "" "LIBRARIES;RANKS;PLAIN" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE kiln_test_main ${tests_LIBRARIES})
  kiln_compile_options(test_${name})
  # Test bodies are long and run once, so optimising them costs more than it saves.
  target_compile_options(test_${name} PRIVATE -O0)

  add_test(NAME ${name} COMMAND test_${name} --gtest_filter=-*Cuda*)
  set(entries ${name})
  if(tests_CUDA)
    add_test(NAME ${name}.cuda COMMAND test_${name} --gtest_filter=*Cuda*)
    list(APPEND entries ${name}.cuda)
  endif()
  foreach(ranks IN LISTS tests_RANKS)
    add_test(NAME ${name}.${ranks}ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                                $<TARGET_FILE:test_${name}> --gtest_filter=*Parallel*)
    list(APPEND entries ${name}.${ranks}ranks)
  endforeach()
  set_tests_properties(${entries} PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 900)

  foreach(ranks IN LISTS tests_PLAIN)
    set(entry ${name}.${ranks}ranks.plain)
    add_test(NAME ${entry} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_${name}>
                                   --gtest_filter=$<IF:$<EQUAL:${ranks},1>,-*Cuda*,*Parallel*>)
    set_tests_properties(${entry} PROPERTIES ENVIRONMENT "${KILN_TEST_ENVIRONMENT};KILN_TEST_DEVICE=0" TIMEOUT 900)
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
