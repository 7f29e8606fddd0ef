# A user's project, which knows Kiln only by its install. All programs are in this one, so that they build side by side.
# KILN_ROOT is Kiln's source tree, from which single files are copied, and PAGES has the programs of the docs.
cmake_minimum_required(VERSION 3.22)
project(Outside LANGUAGES CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Kiln REQUIRED)
add_subdirectory(${CMAKE_PREFIX_PATH}/share/kiln/examples/aquifer aquifer)
add_subdirectory(${CMAKE_PREFIX_PATH}/share/kiln/examples/standalone standalone)

file(COPY ${KILN_ROOT}/apps/heat.cpp DESTINATION .)
file(WRITE ${PROJECT_BINARY_DIR}/main.cpp [[
#include <kiln/driver/app.hpp>
namespace kiln::apps { void heat(Job&); }
int main(int argc, char** argv) { return kiln::main(argc, argv, {{"heat", kiln::apps::heat}}); }
]])
add_executable(my_heat ${PROJECT_BINARY_DIR}/heat.cpp ${PROJECT_BINARY_DIR}/main.cpp)
target_link_libraries(my_heat PRIVATE Kiln::driver)

# This one also compiles every header that was installed.
file(GLOB_RECURSE headers RELATIVE ${CMAKE_PREFIX_PATH}/include ${CMAKE_PREFIX_PATH}/include/*)
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
file(WRITE ${PROJECT_BINARY_DIR}/resin.cpp ${headers} "#include \"${PAGES}/driver.cpp\"\n")
add_executable(resin ${PROJECT_BINARY_DIR}/resin.cpp)
target_link_libraries(resin PRIVATE Kiln::driver)

foreach(name bratu tutorial headers)
  add_executable(release_${name} ${KILN_ROOT}/tests/release/${name}.cpp)
  target_link_libraries(release_${name} PRIVATE Kiln::kiln)
endforeach()
foreach(layer core comm device jit runtime basis mesh linalg space operator solvers deck io operators)
  target_link_libraries(release_headers PRIVATE Kiln::kiln_${layer})
endforeach()
