#pragma once

#include <memory>
#include <optional>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::internal {

/// Additive Schwarz for a Jacobian as it is now. A subdomain holds all nodes of an element and reaches one node spacing
/// into each neighbour; its separable model is solved by fast diagonalisation. Weighting each node by the element's
/// share of the diagonal, on both sides, keeps the sum symmetric and copes with jumps and boundaries. Collective.
class Schwarz : public Relaxation {
 public:
  static bool suits(const Space& space) { return space.dimension() >= 2 && space.degree() >= 3; }

  /// Whether a hierarchy with this finest space uses it on the levels that it suits.
  static bool is_wanted(const Space& finest, solvers::Smoother smoother);
  static Source source(const Space& space);

  /// The inverse diagonal is zero at fixed unknowns.
  Schwarz(const Jacobian& jacobian, const Vector& inverse_diagonal);
  ~Schwarz() override;

  void add(float factor, const FloatVector& x, FloatVector& y) const override;

 private:
  class LocalSolves;
  std::unique_ptr<LocalSolves> solves_;
  /// Weights go by the stored components, so across a rotating link a free one may add to a fixed one.
  std::optional<Constraints> turned_constraints_;
};

}  // namespace kiln::internal
