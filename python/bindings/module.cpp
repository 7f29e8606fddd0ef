#include "bindings.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind's macro declares the parameter
NB_MODULE(_core, module) {
  using namespace kiln::python;
  module.doc() = "Kiln's C++ interface. Import its names from kiln.";
  bind_runtime(module);
  bind_spaces(module);
  bind_operators(module);
  bind_solvers(module);
  bind_kernels(module);
  bind_decks(module);
}
