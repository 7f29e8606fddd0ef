# Installs Kiln, moves the prefix, builds the project in outside/ against it, and removes the prefix.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
set(prefix "${WORK}/moved prefix")
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/first)
file(RENAME ${WORK}/first ${prefix})

file(GLOB_RECURSE package_files ${prefix}/Kiln*.cmake)
foreach(file IN LISTS package_files)
  file(READ ${file} text)
  foreach(tree ${ROOT}/ ${BUILD}/)
    string(FIND "${text}" ${tree} place)
    if(NOT place EQUAL -1)
      message(FATAL_ERROR "${file} depends on ${tree}")
    endif()
  endforeach()
endforeach()

file(GLOB_RECURSE headers ${prefix}/include/*)
foreach(file IN LISTS headers)
  file(STRINGS ${file} foreign REGEX "^#include <(CLI/|nlohmann/|yaml-cpp/|Eigen/|Kokkos|HYPRE|hdf5|pugixml|cuda)")
  if(foreign OR file MATCHES "/kiln/driver/[^/]+/")
    message(FATAL_ERROR "${file} is not for users, or needs a library that they may lack: ${foreign}")
  endif()
endforeach()

run(${prefix}/bin/kiln info)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/outside -B build -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${prefix}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=-O0 -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${WORK}/bin -DKILN_ROOT=${ROOT}
    -DPAGES=${PAGES})
run(${CMAKE_COMMAND} --build build --parallel 2)

# Kiln's own loops must not fuse multiplications and additions, but how users' code is compiled is up to them.
function(expect_flag folder source expected)
  file(STRINGS ${folder}/compile_commands.json command REGEX "\"command\":.*/${source}")
  if(command STREQUAL "")
    message(FATAL_ERROR "${folder} does not compile ${source}")
  endif()
  string(REGEX MATCH "-ffp-contract=off" found "${command}")
  if((found AND expected STREQUAL absent) OR (NOT found AND expected STREQUAL present))
    message(FATAL_ERROR "-ffp-contract=off should be ${expected} in ${command}")
  endif()
endfunction()
expect_flag(${WORK}/build aquifer.cpp absent)
expect_flag(${BUILD} examples/aquifer/aquifer.cpp absent)
expect_flag(${BUILD} linalg/vector.cpp present)
expect_flag(${BUILD} apps/wave.cpp present)

file(REMOVE_RECURSE ${prefix} ${WORK}/build)
run(${WORK}/bin/bratu)
# The exact maximum is 2 ln cosh(theta / 4), where theta = sqrt(2 lambda) cosh(theta / 4).
if(NOT output MATCHES "hottest = 0.3289524 ")
  message(FATAL_ERROR "The example printed: ${output}")
endif()
