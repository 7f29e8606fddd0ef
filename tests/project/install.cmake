# Installs Kiln, moves the prefix, and builds and runs the stand-alone example against it.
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

run(${prefix}/bin/kiln info)
run(${CMAKE_COMMAND} -S ${prefix}/share/kiln/examples/standalone -B example -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${prefix}
    -DCMAKE_CXX_COMPILER=${COMPILER})
run(${CMAKE_COMMAND} --build example)
file(REMOVE_RECURSE ${prefix})
run(${WORK}/example/bratu)
# The exact maximum is 2 ln cosh(theta / 4), where theta = sqrt(2 lambda) cosh(theta / 4).
if(NOT output MATCHES "hottest = 0.3289524 ")
  message(FATAL_ERROR "The example printed: ${output}")
endif()
file(REMOVE_RECURSE ${WORK})
