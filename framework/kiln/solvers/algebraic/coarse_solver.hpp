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

/// Builds and runs the hierarchy on the devices. Levels of at most `most_repeated` numbers go to every rank, and the
/// others are shared. In reproducible mode the partition changes none of its bits.
CoarseSolver device_solver(const Jacobian& jacobian, Size most_repeated, int cycles = 1);
/// The same cycle, but every rank has hypre build the whole hierarchy on the host, so it too has the same bits.
CoarseSolver hypre_solver(const Jacobian& jacobian);

/// The one of these that suits the problem. hypre's levels, which serve only small ones, get one cycle.
CoarseSolver coarse_solver(const Jacobian& jacobian, int cycles);

}  // namespace kiln::internal
