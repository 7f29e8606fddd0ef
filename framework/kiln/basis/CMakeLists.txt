find_package(Eigen3 REQUIRED NO_MODULE)

kiln_layer(basis PUBLIC kiln_core PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
