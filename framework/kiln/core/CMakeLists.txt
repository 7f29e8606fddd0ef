kiln_layer(core PUBLIC fmt::fmt PRIVATE KokkosHost::KokkosHost Threads::Threads ${CMAKE_DL_LIBS})
if(KILN_HAS_CUDA)
  # Only the Toolkit's headers are used: NVTX finds a profiler at run time.
  target_include_directories(kiln_core SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(kiln_core PRIVATE KILN_HAS_CUDA)
endif()

# At every build, since a study tells builds apart by their version.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(kiln_version BYPRODUCTS ${version_source} COMMENT "Checking Kiln's version" VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DRELEASE=${PROJECT_VERSION} -DOUTPUT=${version_source}
                          -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
target_sources(kiln_core PRIVATE ${version_source})
add_dependencies(kiln_core kiln_version)
