#pragma once

#include <vector>

#include "kiln/operator/operator.hpp"
#include "kiln/operator/terms/tangent.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::internal {

/// A solve finds its kernels one after another. This works them out beforehand, so that they compile side by side. A
/// wrong guess costs only a spare core's time. Everything here is collective.
class Lookahead {
 public:
  /// Starts the kernels for a state near u.
  Lookahead(const Operator& f, const Vector& u, const solvers::Options& options);

  /// Starts more, if this Jacobian's tangents have other entries. Coarser levels are taken to have the same ones.
  void follow(const Jacobian& jacobian);

 private:
  /// For each term, or without patterns for what needs none.
  void start_products(const std::vector<TangentPattern>& patterns) const;

  /// Of multigrid, from the finest. Only that one if there will be no multigrid.
  std::vector<Jacobian> levels_;
  bool uses_multigrid_;
  std::vector<TangentPattern> patterns_;  ///< [term]
};

}  // namespace kiln::internal
