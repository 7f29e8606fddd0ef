# Kiln::kiln is the library, and Kiln::driver adds what runs decks. Both are the same whether found by find_package, added
# as a subdirectory or fetched.
get_property(libraries GLOBAL PROPERTY KILN_LAYERS)
list(REMOVE_ITEM libraries kiln_driver)
add_library(kiln INTERFACE)
add_library(Kiln::kiln ALIAS kiln)
target_link_libraries(kiln INTERFACE ${libraries})
add_library(Kiln::driver ALIAS kiln_driver)
set_target_properties(kiln_driver PROPERTIES EXPORT_NAME driver)
target_link_libraries(kiln_driver INTERFACE kiln)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Kiln)

install(TARGETS kiln kiln_driver ${libraries} EXPORT KilnTargets)
install(EXPORT KilnTargets NAMESPACE Kiln:: DESTINATION ${package_folder})
install(CODE "include(\"${PROJECT_SOURCE_DIR}/cmake/PublicHeaders.cmake\")
              kiln_install_headers(\"${PROJECT_SOURCE_DIR}\" \"\${CMAKE_INSTALL_PREFIX}/include\")")
install(DIRECTORY docs inputs examples rust DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln
        PATTERN target EXCLUDE PATTERN Cargo.lock EXCLUDE PATTERN *.out EXCLUDE)
if(TARGET kiln_program)
  install(TARGETS kiln_program)
endif()

configure_package_config_file(cmake/KilnConfig.cmake.in KilnConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(KilnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/KilnConfig.cmake ${PROJECT_BINARY_DIR}/KilnConfigVersion.cmake cmake/FindKokkosHost.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  # The library is static and compiles kernels when it runs, so its users need what building it needs.
  file(STRINGS scripts/packages.txt needed REGEX "^build ")
  string(REGEX REPLACE "(^|;)build " " " needed "${needed}")
  string(STRIP "${needed}" needed)
  string(REPLACE " " ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${needed}")
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME kiln)
  set(CPACK_PACKAGE_CONTACT "The Kiln project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git" "/build[^/]*/" "/target/")
  include(CPack)
endif()
