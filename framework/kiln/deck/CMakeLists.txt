find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(yaml-cpp REQUIRED)
# Version 0.8 gave the target a namespace.
kiln_layer(deck PUBLIC kiln_comm
           PRIVATE ICU::i18n ICU::uc $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
