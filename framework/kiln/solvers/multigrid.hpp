#pragma once

#include <memory>
#include <string>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/options.hpp"
#include "kiln/solvers/preconditioner.hpp"

namespace kiln::solvers {

/// A preconditioner: one V-cycle of matrix-free p-multigrid, in single precision. The degree is halved down to 1, where
/// algebraic multigrid takes over. Fixed unknowns get zero. It follows changes to the Jacobian by itself, though its
/// algebraic levels are kept until the diagonal has changed much. Everything here is collective.
class Multigrid : public PreconditionerBase {
 public:
  explicit Multigrid(const Jacobian& jacobian, Smoother smoother = Smoother::automatic);
  ~Multigrid() override;

  void apply(const Vector& x, Vector& y) const override;

  /// Does now the set-up that the next apply would do.
  void update() override;
  /// The same, keeping nothing from earlier values of the Jacobian.
  void rebuild() override;
  bool is_due_for_rebuild() override;
  std::string name() const override { return "multigrid (" + description() + ")"; }

  /// Whether cycles on their own reduce a random error. They may not where advection dominates diffusion.
  bool contracts() const;
  /// "degrees 4, 2, 1; Jacobi smoothing"
  std::string description() const;

  /// Internal: see Options::coarse_cycles.
  Multigrid(const Jacobian& jacobian, Smoother smoother, int coarse_cycles);
  /// Internal: what `apply` would widen to y. It lasts until the next cycle.
  const FloatVector& cycle(const Vector& x) const;
  /// Internal: whether all that the last `set_up` made, with the diagonal that it was given, still serves.
  bool still_fits();
  /// Internal: `rebuild` or `update`, for a caller that has the inverse of the diagonal, with zeros at fixed unknowns.
  void set_up(bool from_scratch, const Vector& inverse_diagonal);

 private:
  class Hierarchy;
  std::unique_ptr<Hierarchy> hierarchy_;
};

}  // namespace kiln::solvers
