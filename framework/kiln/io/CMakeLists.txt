# Kiln calls only serial HDF5, but the netCDF and the programs beside it are usually built on the parallel one.
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)

kiln_layer(io PUBLIC kiln_operator PRIVATE ${HDF5_C_LIBRARIES} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(kiln_io SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
