# A folder includes only folders that stand before it. pointwise and kernel are headers that JIT code sees.
set(layers core pointwise kernel comm device jit runtime planner basis mesh linalg space operator solvers deck io driver)

foreach(layer IN LISTS layers)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/kiln/${layer}/CMakeLists.txt)
    add_subdirectory(kiln/${layer})
  endif()
endforeach()
