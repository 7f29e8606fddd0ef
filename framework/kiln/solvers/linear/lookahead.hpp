#pragma once

#include <span>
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
  /// Starts those that solves with this Jacobian need, such as a block of a larger one.
  static void start(const Jacobian& jacobian, const solvers::Options& options, bool is_linear);

  /// Starts more, if this Jacobian's tangents have other entries. Coarser levels are taken to have the same ones.
  void follow(const Jacobian& jacobian);

 private:
  /// The terms of a residual are started just after the finest tangent.
  Lookahead(const Jacobian& jacobian, std::span<const Term> residual, const solvers::Options& options, bool is_linear);

  /// For each term, or without patterns for what needs none.
  void start_products(const std::vector<TangentPattern>& patterns) const;

  /// Of multigrid, from the finest. Only that one if there will be no multigrid.
  std::vector<Jacobian> levels_;
  bool uses_multigrid_;
  std::vector<TangentPattern> patterns_;  ///< [term]
};

}  // namespace kiln::internal
