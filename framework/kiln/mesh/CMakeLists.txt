find_package(Eigen3 REQUIRED NO_MODULE)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
# It is loaded at run time, and must use the same HDF5 as Kiln. Debian gives that build a name and a folder of its own.
find_library(NETCDF_LIBRARY NAMES netcdf_mpi netcdf REQUIRED)
get_filename_component(netcdf_folder ${NETCDF_LIBRARY} DIRECTORY)
find_path(NETCDF_INCLUDE_DIR netcdf.h HINTS ${netcdf_folder}/netcdf/mpi/include REQUIRED)

kiln_layer(mesh PUBLIC kiln_comm kiln_basis PRIVATE ${METIS_LIBRARY} ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Eigen3::Eigen>)
target_include_directories(kiln_mesh SYSTEM PRIVATE ${METIS_INCLUDE_DIR} ${NETCDF_INCLUDE_DIR})
file(REAL_PATH ${NETCDF_LIBRARY} netcdf_file)
target_compile_definitions(kiln_mesh PRIVATE KILN_NETCDF_LIBRARY="${netcdf_file}")
