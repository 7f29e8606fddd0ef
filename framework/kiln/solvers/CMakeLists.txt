# Asked for 3.4, Eigen 5 would refuse.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Kiln needs Eigen 3.4 or later, and found ${Eigen3_VERSION}.")
endif()
find_path(HYPRE_INCLUDE_DIR HYPRE_parcsr_ls.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_path(SUITESPARSE_INCLUDE_DIR umfpack.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(UMFPACK_LIBRARY umfpack REQUIRED)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)

kiln_layer(solvers PUBLIC kiln_operator PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> ${HYPRE_LIBRARY} ${UMFPACK_LIBRARY}
                                               ${CHOLMOD_LIBRARY})
target_include_directories(kiln_solvers SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR} ${SUITESPARSE_INCLUDE_DIR})
