kiln_layer(linalg PUBLIC kiln_runtime)

# A loop's vectorised body and its remainder must round alike, or results would depend on the partition.
target_compile_options(kiln_linalg PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/../kernel/loops ../kernel/loops/*.hpp)
list(JOIN headers "\",\"" headers)
set_property(SOURCE loop.cpp PROPERTY COMPILE_DEFINITIONS KILN_LOOP_HEADERS="${headers}")
