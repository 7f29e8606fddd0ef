#pragma once

#include <memory>
#include <optional>

#include "kiln/kernel/schwarz_arguments.hpp"
#include "kiln/solvers/multigrid/separable_model.hpp"
#include "kiln/space/halo.hpp"
#include "kiln/space/ordered_sum.hpp"

namespace kiln::internal {

/// Additive Schwarz for a Jacobian as it is now. A subdomain holds all nodes of an element and reaches one node spacing
/// into each neighbour; its separable model is solved by fast diagonalisation. Weighting each node by the element's
/// share of the diagonal, on both sides, keeps the sum symmetric and copes with jumps and boundaries. Collective.
class Schwarz : public FloatLinearOperator {
 public:
  static bool suits(const Space& space) { return space.dimension() >= 2 && space.degree() >= 3; }

  /// The inverse diagonal is zero at fixed unknowns.
  Schwarz(const Jacobian& jacobian, const Vector& inverse_diagonal);

  void apply_add(const FloatVector& x, FloatVector& y) const override;

 private:
  void launch(Domain::Segment items, Size stride, const void* x, void* y) const;

  Space space_;
  std::shared_ptr<Domain> domain_;
  int lanes_, lines_, slots_;
  Kernel kernel_;
  std::shared_ptr<const FixedArray> indices_;
  Array<float> weights_, models_;
  mutable std::optional<Halo> inward_, outward_;
  mutable std::optional<OrderedSum> ordered_;
};

}  // namespace kiln::internal
