find_package(yaml-cpp REQUIRED)
# Version 0.8 gave the target a namespace.
kiln_layer(deck PUBLIC kiln_comm PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
