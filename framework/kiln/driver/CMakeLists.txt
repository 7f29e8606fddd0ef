find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(pugixml REQUIRED)
# These two are only headers, so those who use the built library do not need them.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

kiln_layer(driver PUBLIC kiln_solvers kiln_deck kiln_io
           PRIVATE ICU::i18n ICU::uc pugixml::pugixml
                   $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# A study names the build, and writes out the script that draws its plots.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(build "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS_${build_type}}")
set_property(SOURCE commands/study.cpp PROPERTY COMPILE_DEFINITIONS KILN_BUILD="${build}")
file(READ study/plot.py plot_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS study/plot.py)
file(CONFIGURE OUTPUT plot_script.inc CONTENT "R\"python(@plot_script@)python\"\n" @ONLY)
set_property(SOURCE study/files.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
