find_package(Eigen3 REQUIRED NO_MODULE)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

kiln_layer(mesh PUBLIC kiln_comm kiln_basis PRIVATE ${METIS_LIBRARY} $<BUILD_INTERFACE:Eigen3::Eigen>)
target_include_directories(kiln_mesh SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
