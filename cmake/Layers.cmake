# The language level, warnings and sanitizers of all of Kiln's own code.
function(kiln_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Lets a layer pass an option on to Kiln's own code, and not to users'.
  set_target_properties(${target} PROPERTIES KILN_OWN_CODE ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<BOOL:${KILN_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # g++ 12 sees overlaps that are not there in its own std::string.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(KILN_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${KILN_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${KILN_SANITIZE})
  endif()
endfunction()

# kiln_layer(NAME [PUBLIC libraries...] [PRIVATE libraries...]) builds the current folder as the library kiln_NAME.
function(kiln_layer name)
  cmake_parse_arguments(layer "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(kiln_${name} STATIC ${sources})
  set_target_properties(kiln_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(kiln_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/framework>
                                                 $<INSTALL_INTERFACE:include>)
  target_link_libraries(kiln_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
  kiln_compile_options(kiln_${name})
  set_property(GLOBAL APPEND PROPERTY KILN_LAYERS kiln_${name})
endfunction()
