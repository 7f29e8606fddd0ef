// Solvers for the assembled problem at the bottom of p-multigrid. Making and running them is collective.
#pragma once

#include <memory>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

struct CoarseSolver {
  /// It ignores the defects of fixed unknowns.
  std::shared_ptr<VCycle> cycle;
  /// Of the matrix that it was built for, as Jacobian::diagonal gives it.
  Vector diagonal;
};

/// Every rank holds the whole matrix on its device, and builds and runs the hierarchy there.
CoarseSolver device_solver(const Jacobian& jacobian);
/// The same cycle, but hypre builds the hierarchy on the host. The partition changes none of its bits.
CoarseSolver reproducible_solver(const Jacobian& jacobian);
/// hypre's own cycle, on the hosts.
CoarseSolver distributed_solver(const Jacobian& jacobian);

using CoarseMethod = CoarseSolver (*)(const Jacobian&);

/// The one of these for a matrix of this size. Too large a one is an error.
CoarseMethod coarse_method(const Runtime& runtime, GlobalIndex rows);

}  // namespace kiln::internal
