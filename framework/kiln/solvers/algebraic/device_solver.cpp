#include "kiln/core/threads.hpp"
#include "kiln/kernel/sparse/assembly.hpp"
#include "kiln/kernel/sparse/levels.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/algebraic/coarseners.hpp"
#include "kiln/solvers/algebraic/reordered_cycle.hpp"

namespace kiln::internal {
namespace {

/// With blocks of this size, which is 1 or the number of components. `places` becomes [entry of a vector]: its row.
DistributedMatrix assembled(const Jacobian& jacobian, int size, std::vector<Index>& places) {
  const Space& space = jacobian.space();
  const Runtime& runtime = space.runtime();
  // Only the host's sums are the same on any partition, and know of rotating links.
  if (runtime.communicator().size() > 1 || space.turns() || runtime.options().reproducible) {
    return in_blocks(runtime, jacobian.matrix(), size, places);
  }
  places = global_places(space);
  BlockMatrix matrix = jacobian.device_matrix();
  if (size < matrix.height)
    matrix = matrix_by(runtime, {space.size(), space.size()}, sparse::SplitBlocks{matrix.read()});
  return DistributedMatrix::whole(std::move(matrix));
}

/// [row][mode]: each component's constants, and then the others.
Array<double> all_modes(const Space& space, const std::vector<Index>& places,
                        const std::vector<std::vector<double>>& others) {
  const Size components = space.components(), count = components + std::ssize(others);
  Array<double> modes(space.runtime().device(), space.size() * count, "near-null space");
  parallel_for("near-null space", space.size(), [&, values = modes.write()](Size entry) {
    const Size row = places[entry];
    for (Size m = 0; m < count; ++m) {
      values[row * count + m] = m >= components ? others[m - components][entry] : m == row % components ? 1 : 0;
    }
  });
  return modes;
}

Array<int> components_in_turn(const Space& space) {
  std::vector<int> of_rows(space.components() > 1 ? space.size() : 0);
  for (Size row = 0; row < std::ssize(of_rows); ++row) of_rows[row] = static_cast<int>(row % space.components());
  return {space.runtime().device(), of_rows, "coarsening"};
}

}  // namespace

CoarseSolver device_solver(const Jacobian& jacobian, Size most_repeated, int cycles) {
  const Space& space = jacobian.space();
  const Runtime& runtime = space.runtime();
  const int components = space.components();
  prepare_sparse_loops(runtime);
  // A field whose Jacobian is not symmetric is more likely advected than a displacement, and aggregates suit it badly.
  std::vector<std::vector<double>> modes;
  if (jacobian.states_near_null_space() || jacobian.is_symmetric()) modes = jacobian.near_null_space();

  std::vector<Index> places;
  DistributedMatrix matrix = assembled(jacobian, modes.empty() ? 1 : components, places);
  const auto cycle = std::make_shared<ReorderedCycle>(runtime, without_fixed(places, jacobian), space.size());
  const Array<Index> sources =
      GhostLinks(matrix.columns).extended(runtime.device(), cycle->sources, matrix.local.height);
  for_each(runtime, matrix.local.rows, sparse::ClearUnknowns{in(sources), matrix.local.modify()});

  AlgebraicLevel finest(runtime, std::move(matrix));
  Vector diagonal(runtime, space.size(), "coarse diagonal");
  for_each(runtime, space.size(), sparse::SelectDiagonal{in(cycle->places), in(finest.diagonal), out(diagonal)});
  Coarsener coarsener;
  if (modes.empty()) {
    finest.components = components_in_turn(space);
    coarsener = classical_coarsener(components, space.dimension());
  } else {
    finest.modes = all_modes(space, places, modes);
    coarsener = aggregating_coarsener(components, components + static_cast<int>(modes.size()));
  }
  // The Jacobian may drift from this matrix, and repeated cycles with it could then diverge.
  const SharedOperator a = cycles > 1 ? finest.applied : nullptr;
  cycle->inner = algebraic_cycle(std::move(finest), coarsener, most_repeated);
  if (a) cycle->inner = std::make_shared<IteratedCycle>(runtime, space.size(), a, cycle->inner, cycles);
  return {cycle, std::move(diagonal)};
}

}  // namespace kiln::internal
