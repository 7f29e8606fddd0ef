#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kiln/operator/operator.hpp"
#include "kiln/operator/state/point_state.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln {

struct Operator::State {
  std::vector<internal::Term> terms;
  /// Nothing if the operator has stated none.
  std::optional<NearNullSpace> near_null_space;
  std::vector<NodalTerm> nodal_terms;
  internal::PointStates point_states;
  /// See Operator::set_limit_note.
  std::string limit_note;

  internal::Clock clock;
  /// Null until the operator has a rate. It is then an input of every weak form.
  std::shared_ptr<Vector> history;
  /// How many different vectors have been the history.
  Size histories = 0;

  internal::Ports ports;
  std::vector<internal::ElementKernel> kernels;

  /// Compiles the kernels on first use.
  void prepare();
  void run();
};

}  // namespace kiln
