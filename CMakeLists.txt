cmake_minimum_required(VERSION 3.22)
project(Kiln VERSION 0.1.0 DESCRIPTION "Matrix-free high-order finite-element mini-apps" LANGUAGES C CXX)

option(KILN_CUDA "Build the CUDA backend if the CUDA Toolkit is found" ON)
option(KILN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WERROR "Treat warnings as errors" OFF)
set(KILN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Layers)

add_subdirectory(framework)

if(TARGET kiln_operators AND TARGET kiln_io)
  add_subdirectory(apps)
endif()

if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
