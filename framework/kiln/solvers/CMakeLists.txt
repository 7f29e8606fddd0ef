find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(HYPRE_INCLUDE_DIR HYPRE_parcsr_ls.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)

kiln_layer(solvers PUBLIC kiln_operator PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> ${HYPRE_LIBRARY})
target_include_directories(kiln_solvers SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
