#include "kiln/linalg/sparse/sliced_matrix.hpp"
#include "kiln/solvers/algebraic/algebraic_level.hpp"
#include "kiln/solvers/algebraic/boomer_amg.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/algebraic/hypre_problem.hpp"
#include "kiln/solvers/algebraic/reordered_cycle.hpp"
#include "kiln/solvers/algebraic/whole_matrix.hpp"

namespace kiln::internal {
namespace {

std::shared_ptr<VCycle> whole_cycle(const Runtime& runtime, const LocalMatrix& matrix,
                                    const BoomerAmg::Settings& settings) {
  const Device& device = runtime.device();
  std::optional<BoomerAmg> hierarchy;
  int depth = 0;
  const auto next_level = [&](const AlgebraicLevel& /*level*/) -> std::optional<Coarsening> {
    if (!hierarchy) hierarchy.emplace(matrix, settings);
    if (++depth == hierarchy->levels()) return std::nullopt;
    const BlockMatrix prolongation = hierarchy->prolongation(depth - 1).on(device);
    return Coarsening{std::make_shared<SlicedMatrix>(runtime, transposed(runtime, prolongation)),
                      std::make_shared<SlicedMatrix>(runtime, prolongation),
                      {runtime, DistributedMatrix::whole(hierarchy->matrix(depth).on(device))}};
  };
  return algebraic_cycle({runtime, DistributedMatrix::whole(matrix.on(device))}, next_level);
}

}  // namespace

CoarseSolver hypre_solver(const Jacobian& jacobian) {
  const Runtime& runtime = jacobian.space().runtime();
  const Communicator& ranks = runtime.communicator();
  prepare_sparse_loops(runtime);
  HypreProblem problem(jacobian);
  const WholeMatrix whole = whole_matrix(ranks, problem.matrix);
  BoomerAmg::Settings settings{problem.components, problem.dimension, dense_rows};
  for (const std::vector<double>& mine : problem.modes) {
    const std::vector<double> all = ranks.all_gather(mine);
    std::vector<double>& mode = settings.modes.emplace_back();
    for (const Index source : whole.sources) mode.push_back(all[source]);
  }
  const Space& space = jacobian.space();
  const auto cycle =
      ReorderedCycle::gathering(runtime, without_fixed(global_places(space), jacobian), space.global_size());
  ranks.agree([&] { cycle->inner = whole_cycle(runtime, whole.matrix, settings); });
  return {cycle, std::move(problem.diagonal)};
}

}  // namespace kiln::internal
