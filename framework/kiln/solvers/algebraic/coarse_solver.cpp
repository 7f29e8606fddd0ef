#include "kiln/solvers/algebraic/coarse_solver.hpp"

namespace kiln::internal {

CoarseSolver coarse_solver(const Jacobian& jacobian, int cycles) {
  const Runtime& runtime = jacobian.space().runtime();
  // Small reproducible runs keep the bits that hypre's levels have always given them.
  constexpr GlobalIndex most_for_hypre = 20'000;
  if (runtime.options().reproducible && jacobian.space().global_size() <= most_for_hypre) return hypre_solver(jacobian);
  // Up to these sizes, doing a whole level costs a rank less than the 8 exchanges that sharing it takes in each cycle.
  return device_solver(jacobian, runtime.device().is_gpu() ? 4'000'000 : 200'000, cycles);
}

}  // namespace kiln::internal
