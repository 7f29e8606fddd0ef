#include "kiln/solvers/algebraic/coarse_solver.hpp"

#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln::internal {

CoarseMethod coarse_method(const Runtime& runtime, GlobalIndex rows) {
  const bool reproducible = runtime.options().reproducible;
  const GlobalIndex most = reproducible ? 2'000'000 : std::numeric_limits<Index>::max();
  if (rows > most) {
    throw InputError(
        "{}ultigrid takes at most {} unknowns of degree 1, and this mesh has {}. Use the Jacobi "
        "preconditioner, or fewer elements of a higher degree.",
        reproducible ? "In reproducible mode, m" : "M", format_count(most), format_count(rows));
  }
  if (reproducible) return reproducible_solver;
  // Beyond these sizes, repeating the work on every rank costs more than hypre's messages and host cycle do.
  const GlobalIndex most_replicated = runtime.device().is_gpu() ? 1'000'000 : 20'000;
  return runtime.communicator().size() == 1 || rows <= most_replicated ? device_solver : distributed_solver;
}

}  // namespace kiln::internal
