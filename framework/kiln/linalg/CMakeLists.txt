kiln_layer(linalg PUBLIC kiln_planner)

# A loop's vectorised body and its remainder must round alike, or results would depend on the partition.
set(is_own_code $<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:$<TARGET_PROPERTY:KILN_OWN_CODE>>>)
target_compile_options(kiln_linalg PUBLIC $<BUILD_INTERFACE:$<${is_own_code}:-ffp-contract=off>>)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/framework ../kernel/loops/*.hpp ../kernel/sparse/*.hpp)
list(JOIN headers "\",\"" headers)
set_property(SOURCE loop.cpp PROPERTY COMPILE_DEFINITIONS KILN_LOOP_HEADERS="${headers}")
