// The deck's `gradient` block. Everything here is collective.
#pragma once

#include <string>
#include <vector>

#include "kiln/driver/model.hpp"
#include "kiln/solvers/solver.hpp"

namespace kiln::internal {

/// The gradients that the deck asks for, if any.
class Gradients {
 public:
  /// Refuses what has no gradient, before anything is solved.
  Gradients(Job& job, const Model& model, const Operator& f);

  /// Puts them into the summary.
  void find(solvers::Solver& solver, const Vector& u) const;

 private:
  Job& job_;
  std::vector<std::pair<DeckValue, Objective>> objectives_;
};

}  // namespace kiln::internal
