# A folder includes only folders that stand before it. pointwise and kernel are headers that JIT code sees.
set(layers core pointwise kernel comm device jit runtime basis mesh linalg space operator solvers deck io)

kiln_expose_headers(${CMAKE_CURRENT_SOURCE_DIR}/kiln.hpp)
foreach(layer IN LISTS layers)
  kiln_expose_headers(${CMAKE_CURRENT_SOURCE_DIR}/${layer})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
