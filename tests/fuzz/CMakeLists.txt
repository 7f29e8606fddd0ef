# libFuzzer programs. They need Clang and -DKILN_SANITIZE=fuzzer-no-link,address,undefined.
if(NOT KILN_SANITIZE MATCHES "fuzzer-no-link")
  return()
endif()

foreach(layer deck mesh)
  add_executable(fuzz_${layer} ${layer}_fuzzer.cpp)
  target_include_directories(fuzz_${layer} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(fuzz_${layer} PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzz_${layer} PRIVATE kiln_${layer})
  target_link_options(fuzz_${layer} PRIVATE -fsanitize=fuzzer)
  kiln_compile_options(fuzz_${layer})
endforeach()
target_sources(fuzz_mesh PRIVATE ../mesh/files.cpp)
