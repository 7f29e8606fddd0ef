#include "kiln/solvers/direct/direct_solver.hpp"

#include <cmath>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/solvers/algebraic/whole_matrix.hpp"
#include "kiln/solvers/krylov/orthogonalize.hpp"
#include "kiln/space/domain.hpp"

namespace kiln::internal {

double DirectSolver::matrix_entries(const Space& space) {
  double entries = 0;
  for (const auto& domain : Domain::blocks_of(space, "all", "")) {
    const auto unknowns = [&](const Space& of) {
      return static_cast<double>(domain->element(of).size() * of.components());
    };
    double width = space.has_fields() ? 0 : unknowns(space);
    for (const NamedSpace& field : space.fields()) width += unknowns(field.space);
    entries += width * width * static_cast<double>(domain->global_items());
  }
  return entries;
}

bool DirectSolver::is_affordable(const Space& space) {
  // The work grows as the square of the unknowns in 3D, and as their power 1.5 in 2D.
  const GlobalIndex most_unknowns = space.dimension() == 3 ? 50'000 : 500'000;
  constexpr double most_entries = 1e8;
  return space.shared_nodes()->mesh && space.global_size() <= most_unknowns && matrix_entries(space) <= most_entries;
}

DirectSolver::DirectSolver(Jacobian jacobian, const NullSpace& null_space, const solvers::Jacobi& jacobi)
    : jacobian_(std::move(jacobian)), null_space_(null_space), jacobi_(jacobi) {
  const Space& space = jacobian_.space();
  const GlobalIndex most_unknowns = space.dimension() == 3 ? 500'000 : 5'000'000;
  constexpr double most_entries = 5e8;
  if (const double entries = matrix_entries(space); space.global_size() > most_unknowns || entries > most_entries) {
    throw InputError(
        "The direct solver takes at most {} unknowns in {}D, and {:.0e} entries of element matrices. This problem has "
        "{} and {:.1e}. Use the multigrid preconditioner.",
        format_count(most_unknowns), space.dimension(), most_entries, format_count(space.global_size()), entries);
  }
}

void DirectSolver::rebuild() {
  const Runtime& runtime = jacobian_.space().runtime();
  const Communicator& ranks = runtime.communicator();
  const auto region = runtime.time("factorisation");
  factors_.reset();
  const bool is_symmetric = jacobian_.is_symmetric();
  WholeMatrix whole;
  {
    SparseMatrix mine = jacobian_.matrix();
    whole = whole_matrix(ranks, mine);
    row_ids_ = std::move(mine.row_ids);
  }
  sources_ = std::move(whole.sources);
  std::vector<double> diagonal = whole.matrix.diagonal();
  if (jacobian_.space().has_fields()) {
    const std::span<const double> mine = jacobi_.inverse()->read();
    const std::vector<double> inverses = ranks.all_gather(std::vector(mine.begin(), mine.end()));
    for (std::size_t id = 0; id < diagonal.size(); ++id) diagonal[id] = 1 / inverses[sources_[id]];
  }
  ranks.agree([&] {
    if (ranks.rank() == 0)
      factors_.emplace(whole.matrix, std::move(diagonal), is_symmetric, !null_space_.basis().empty());
  });
  is_positive_definite_ = ranks.any(factors_ && factors_->is_positive_definite());
}

void DirectSolver::apply(const Vector& x, Vector& y) const {
  const Communicator& ranks = x.runtime().communicator();
  const std::vector<double> by_rank = ranks.all_gather(std::vector(x.read().begin(), x.read().end()));
  std::vector<double> by_id;
  if (factors_) {
    for (const Index source : sources_) by_id.push_back(by_rank[source]);
    factors_->solve(by_id);
  }
  ranks.broadcast(by_id);
  const std::span<double> values = y.write();
  for (Size row = 0; row < y.size(); ++row) values[row] = by_id[row_ids_[row]];
  // A singular matrix was shifted, so its inverse blows up the round-off along the null vectors.
  add_combination<double>(-1, dots<double>(null_space_.duals(), y), null_space_.basis(), y);
}

}  // namespace kiln::internal
