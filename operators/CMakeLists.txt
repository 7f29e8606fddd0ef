kiln_layer(operators PUBLIC kiln_operator kiln_deck)
target_include_directories(kiln_operators PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                 $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/qfunctions>)
