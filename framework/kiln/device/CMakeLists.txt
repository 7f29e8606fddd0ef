kiln_layer(device PUBLIC kiln_comm PRIVATE ${CMAKE_DL_LIBS})
if(KILN_HAS_CUDA)
  # The driver and NVRTC are loaded at run time, so only their headers are needed here.
  get_filename_component(toolkit ${CUDAToolkit_BIN_DIR} DIRECTORY)
  target_include_directories(kiln_device SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(kiln_device PRIVATE KILN_HAS_CUDA KILN_CUDA_TOOLKIT="${toolkit}")
endif()
