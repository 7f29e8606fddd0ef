#include "kiln/solvers/blocks/block_preconditioner.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/solvers/blocks/schur_estimate.hpp"
#include "kiln/solvers/linear/linear_solver.hpp"

namespace kiln::internal {

using solvers::Preconditioner;

namespace {

const Vector* history_of(const Jacobian& jacobian) { return jacobian.terms().front()->term().at->history.get(); }

bool has_negative_trace(const Jacobian& block) {
  Vector diagonal = block.diagonal();
  block.constraints()->fill(diagonal);
  return sum(diagonal) < 0;
}

}  // namespace

struct BlockPreconditioner::Block {
  Block(FieldRole its_role, const Space& space)
      : role(std::move(its_role)), residual(space.vector("block residual")), x(like(residual, "block correction")) {}

  /// From `residual`, which it uses up, to `x`.
  void solve() {
    if (solver->preconditioner().kind() == Preconditioner::jacobi) {
      x.zero();
      solver->remove_imbalance(residual);
      solver->solve(residual, x, {.reduction = 0.02, .max_iterations = 200});
    } else {
      solver->preconditioner().active().apply(residual, x);
    }
    if (is_negated) scale(-1, x);
  }

  FieldRole role;
  Vector residual, x;
  std::optional<SchurEstimate> schur;
  /// Multigrid and CG need a positive block.
  bool is_negated = false;
  /// Nothing if the block is zero.
  std::optional<LinearSolver> solver;
};

BlockPreconditioner::BlockPreconditioner(Jacobian jacobian, Preconditioner for_stiff_blocks, solvers::Smoother smoother,
                                         bool is_linear)
    : jacobian_(std::move(jacobian)),
      for_stiff_blocks_(for_stiff_blocks),
      smoother_(smoother),
      is_linear_(is_linear),
      left_(jacobian_.space().runtime(), jacobian_.space().size(), "block residual") {}

BlockPreconditioner::~BlockPreconditioner() = default;

bool BlockPreconditioner::keeps_structure() {
  if (roles_ != elimination_order(jacobian_) || history_ != history_of(jacobian_)) return false;
  return std::ranges::all_of(blocks_, [](const std::unique_ptr<Block>& block) {
    if (block->schur) block->schur->update();
    return !block->schur || block->schur->is_negative() == block->is_negated;
  });
}

void BlockPreconditioner::make_solver(Block& block) const {
  const FieldRole& role = block.role;
  const std::vector<LinearTerm*> all = jacobian_.terms();
  std::vector<Term> terms(role.terms.size(), all.front()->term());
  std::ranges::transform(role.terms, terms.begin(),
                         [&](std::size_t t) { return all[t]->term().block(role.name, role.name); });
  if (!role.eliminated.empty()) {
    block.schur.emplace(jacobian_, role.name, role.eliminated).update();
    block.is_negated = block.schur->is_negative();
  } else if (terms.empty()) {
    return;
  } else {
    block.is_negated = has_negative_trace(jacobian_.block_of(role.name, terms));
  }
  for (Term& term : terms) term.is_negated = block.is_negated;
  if (block.schur) std::ranges::copy(block.schur->terms(), std::back_inserter(terms));
  const solvers::Options options{.preconditioner = role.is_stiff ? for_stiff_blocks_ : Preconditioner::jacobi,
                                 .smoother = smoother_};
  block.solver.emplace(jacobian_.block_of(role.name, std::move(terms)), options, is_linear_);
}

void BlockPreconditioner::rebuild() {
  if (!keeps_structure()) {
    // Only a finished set-up may pass for one to keep.
    roles_.clear();
    blocks_.clear();
    std::vector<FieldRole> roles = elimination_order(jacobian_);
    for (const FieldRole& role : roles) {
      make_solver(*blocks_.emplace_back(std::make_unique<Block>(role, jacobian_.space().field(role.name))));
    }
    roles_ = std::move(roles);
    history_ = history_of(jacobian_);
  }
  for (const auto& block : blocks_) {
    if (block->solver) block->solver->rebuild();
  }
}

void BlockPreconditioner::update() {
  if (!keeps_structure()) return rebuild();
  for (const auto& block : blocks_) {
    if (block->solver && block->solver->is_stale()) block->solver->update();
  }
}

bool BlockPreconditioner::is_due_for_rebuild() {
  return !keeps_structure() || std::ranges::any_of(blocks_, [](const std::unique_ptr<Block>& block) {
    return block->solver && block->solver->is_due_for_rebuild();
  });
}

void BlockPreconditioner::apply(const Vector& x, Vector& y) const {
  const Space& space = jacobian_.space();
  y.zero();
  for (const auto& block : blocks_ | std::views::reverse) {
    const bool is_first = block == blocks_.back();
    if (!is_first) {
      // The whole Jacobian costs little beside a V-cycle, and the blocks off the diagonal then need no kernels.
      jacobian_.apply(y, left_);
      axpby(1, x, -1, left_);
    }
    if (!block->solver) continue;
    space.extract(is_first ? x : left_, block->role.name, block->residual);
    block->solve();
    space.insert(block->x, block->role.name, y);
  }
}

Vector BlockPreconditioner::diagonal() const {
  Vector all = jacobian_.space().vector("diagonal");
  for (const auto& block : blocks_) {
    if (block->solver)
      jacobian_.space().insert(block->solver->preconditioner().inverse_diagonal(), block->role.name, all);
  }
  invert(all);
  return all;
}

std::optional<std::string> BlockPreconditioner::field_without_diagonal() const {
  for (const auto& block : blocks_) {
    if (!block->solver) return block->role.name;
    const Vector& inverse = block->solver->preconditioner().inverse_diagonal();
    const double zeros = reduce(inverse.runtime(), inverse.size(), kernel::CountZeros{in(inverse)})[0];
    if (zeros > static_cast<double>(block->solver->jacobian().constraints()->global_count())) return block->role.name;
  }
  return {};
}

std::string BlockPreconditioner::name() const {
  std::vector<std::string> parts;
  for (const auto& block : blocks_) {
    if (!block->solver) continue;
    const PreconditionerChoice& chosen = block->solver->preconditioner();
    parts.push_back(fmt::format("{}{} by {}", block->schur ? "the Schur complement of " : "", block->role.name,
                                chosen.kind() == Preconditioner::jacobi ? block->solver->method() : chosen.name()));
  }
  return "blocks: " + join(parts);
}

}  // namespace kiln::internal
