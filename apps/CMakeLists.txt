find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln_program ${sources})
set_target_properties(kiln_program PROPERTIES OUTPUT_NAME kiln)
target_include_directories(kiln_program PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kiln_program PRIVATE kiln_operators kiln_solvers kiln_deck kiln_io CLI11::CLI11
                                           nlohmann_json::nlohmann_json)
kiln_compile_options(kiln_program)
