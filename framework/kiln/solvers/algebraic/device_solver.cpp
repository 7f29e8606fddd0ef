#include "kiln/core/threads.hpp"
#include "kiln/kernel/sparse/assembly.hpp"
#include "kiln/kernel/sparse/levels.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/algebraic/coarseners.hpp"
#include "kiln/solvers/algebraic/replicated_cycle.hpp"
#include "kiln/solvers/algebraic/whole_matrix.hpp"

namespace kiln::internal {
namespace {

/// Collective.
BlockMatrix whole_blocks(const Jacobian& jacobian) {
  const Space& space = jacobian.space();
  const Communicator& ranks = space.runtime().communicator();
  if (ranks.size() == 1 && !space.turns()) return jacobian.device_matrix();
  const WholeMatrix whole = whole_matrix(ranks, jacobian.matrix());
  BlockMatrix blocks;
  ranks.agree([&] { blocks = whole.matrix.in_blocks(space.runtime().device(), space.components()); });
  return blocks;
}

/// [node][component][mode]: each component's constants, and then the others.
Array<double> all_modes(const Space& space, const std::vector<std::vector<double>>& others) {
  const Size components = space.components(), count = components + std::ssize(others);
  Array<double> modes(space.runtime().device(), space.global_size() * count, "near-null space");
  parallel_for("near-null space", space.global_size(), [&, values = modes.write()](Size row) {
    for (Size m = 0; m < count; ++m) {
      values[row * count + m] = m >= components ? others[m - components][row] : m == row % components ? 1 : 0;
    }
  });
  return modes;
}

}  // namespace

CoarseSolver device_solver(const Jacobian& jacobian) {
  const Space& space = jacobian.space();
  const Runtime& runtime = space.runtime();
  const int components = space.components();
  const Size rows = space.global_size();
  prepare_sparse_loops(runtime);
  const auto cycle = std::make_shared<ReplicatedCycle>(jacobian);
  BlockMatrix matrix = whole_blocks(jacobian);
  // A field whose Jacobian is not symmetric is more likely advected than a displacement, and aggregates suit it badly.
  std::vector<std::vector<double>> modes;
  if (jacobian.states_near_null_space() || jacobian.is_symmetric()) modes = jacobian.near_null_space();
  for (std::vector<double>& mode : modes) mode = cycle->gathered(mode);

  Vector diagonal(runtime, space.size(), "coarse diagonal");
  runtime.communicator().agree([&] {
    for_each(runtime, matrix.rows, sparse::ClearUnknowns{in(cycle->sources), matrix.modify()});
    if (modes.empty() && components > 1) matrix = matrix_by(runtime, {rows, rows}, sparse::SplitBlocks{matrix.read()});
    const Coarsener coarsener = modes.empty() ? classical_coarsener(runtime, rows, components, space.dimension())
                                              : aggregating_coarsener(all_modes(space, modes), components,
                                                                      components + static_cast<int>(modes.size()));
    AlgebraicLevel finest(runtime, std::move(matrix));
    for_each(runtime, space.size(), sparse::SelectDiagonal{in(cycle->ids), in(finest.diagonal), out(diagonal)});
    cycle->whole = algebraic_cycle(std::move(finest), coarsener);
  });
  return {cycle, std::move(diagonal)};
}

}  // namespace kiln::internal
