find_package(Eigen3 REQUIRED NO_MODULE)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
# It must use the same HDF5 as Kiln does. Debian gives that build a name and a folder of its own.
find_library(NETCDF_LIBRARY NAMES netcdf_mpi netcdf REQUIRED)
get_filename_component(netcdf_folder ${NETCDF_LIBRARY} DIRECTORY)
find_path(NETCDF_INCLUDE_DIR netcdf.h HINTS ${netcdf_folder}/netcdf/mpi/include REQUIRED)

kiln_layer(mesh PUBLIC kiln_comm kiln_basis PRIVATE ${METIS_LIBRARY} ${NETCDF_LIBRARY} $<BUILD_INTERFACE:Eigen3::Eigen>)
target_include_directories(kiln_mesh SYSTEM PRIVATE ${METIS_INCLUDE_DIR} ${NETCDF_INCLUDE_DIR})
