find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

set(driver ${PROJECT_SOURCE_DIR}/framework/kiln/driver)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ${driver}/*.cpp)
add_executable(kiln_program ${sources})
set_target_properties(kiln_program PROPERTIES OUTPUT_NAME kiln)
target_include_directories(kiln_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_program PRIVATE kiln_operators kiln_solvers kiln_deck kiln_io CLI11::CLI11
                                           nlohmann_json::nlohmann_json)
kiln_compile_options(kiln_program)

# A study names the build, and writes out the script that draws its plots.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(build "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS_${build_type}}")
set_property(SOURCE ${driver}/commands/study.cpp PROPERTY COMPILE_DEFINITIONS KILN_BUILD="${build}")
file(READ ${driver}/study/plot.py plot_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver}/study/plot.py)
file(CONFIGURE OUTPUT plot_script.inc CONTENT "R\"python(@plot_script@)python\"\n" @ONLY)
set_property(SOURCE ${driver}/study/files.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
