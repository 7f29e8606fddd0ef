#pragma once

#include <memory>
#include <vector>

#include "kiln/operator/operator.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln {

struct Operator::State {
  std::vector<internal::Term> terms;

  internal::Clock clock;
  Size time_changes = 0, shift_changes = 0;
  /// Null until the operator has a rate. It is then an input of every weak form.
  std::shared_ptr<Vector> history;

  internal::Ports ports;
  std::vector<internal::ElementKernel> kernels;

  /// Compiles the kernels on first use.
  void prepare();
  void run();
};

}  // namespace kiln
