find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

kiln_layer(jit PUBLIC kiln_device PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(kiln_jit SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(kiln_jit PRIVATE KILN_BUILD_COMPILER="${CMAKE_CXX_COMPILER}")
if(KILN_HAS_CUDA)
  target_include_directories(kiln_jit SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(kiln_jit PRIVATE KILN_HAS_CUDA)
endif()

# The headers that kernels include live in the library, so that it runs without the source tree.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${root}
     ${root}/framework/kiln/pointwise/* ${root}/framework/kiln/kernel/*.hpp ${root}/qfunctions/*.hpp)
list(TRANSFORM headers PREPEND ${root}/ OUTPUT_VARIABLE paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(OUTPUT ${embedded} DEPENDS ${paths} ${root}/cmake/Embed.cmake COMMENT "Embedding the kernel headers" VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DROOT=${root} "-DFILES=${headers}" -DOUTPUT=${embedded} -P ${root}/cmake/Embed.cmake)
target_sources(kiln_jit PRIVATE ${embedded})
