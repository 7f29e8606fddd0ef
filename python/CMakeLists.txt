# The package lies whole in the build folder's python/. `pip install` comes here through pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/kiln)
file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE kiln_apps)
kiln_compile_options(_core)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
nanobind_add_stub(kiln_stub MODULE kiln._core OUTPUT ${package}/_core.pyi PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR}
                  DEPENDS _core)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kiln kiln/*.py kiln/py.typed)
foreach(module IN LISTS modules)
  configure_file(kiln/${module} ${package}/${module} COPYONLY)
endforeach()

install(TARGETS _core LIBRARY DESTINATION kiln COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_core.pyi DESTINATION kiln COMPONENT python EXCLUDE_FROM_ALL)
