kiln_layer(core PUBLIC fmt::fmt PRIVATE KokkosHost::KokkosHost ${CMAKE_DL_LIBS})
if(KILN_HAS_CUDA)
  # Only the Toolkit's headers are used: NVTX finds a profiler at run time.
  target_include_directories(kiln_core SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(kiln_core PRIVATE KILN_HAS_CUDA)
endif()

execute_process(COMMAND git -C ${PROJECT_SOURCE_DIR} --git-dir=.git log -1 "--format=format: (%h)"
                OUTPUT_VARIABLE commit ERROR_QUIET)
set_property(SOURCE version.cpp PROPERTY COMPILE_DEFINITIONS KILN_VERSION="${PROJECT_VERSION}${commit}")
