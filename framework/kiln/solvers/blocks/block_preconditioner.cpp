#include "kiln/solvers/blocks/block_preconditioner.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/solvers/blocks/field_block.hpp"

namespace kiln::internal {
namespace {

const Vector* history_of(const Jacobian& jacobian) { return jacobian.terms().front()->term().at->history.get(); }

// Such a pair fails the inf-sup condition, and a solve may well converge to a checkerboard.
bool warns_of_unstable_pair(const Space& space, const std::vector<FieldRole>& roles) {
  const auto unstable = std::ranges::find_if(roles, [&](const FieldRole& role) {
    const auto is_richer = [&](const std::string& other) {
      return space.field(other).degree() > space.field(role.name).degree();
    };
    return !role.is_stiff && !role.eliminated.empty() && std::ranges::none_of(role.eliminated, is_richer);
  });
  if (unstable == roles.end()) return false;
  space.runtime().log().warning(
      "The field '{}' constrains '{}', whose degree is no higher, so it may oscillate from node to node. Give it one "
      "degree less, or a term that stabilises it.",
      unstable->name, unstable->eliminated.front());
  return true;
}

}  // namespace

BlockPreconditioner::BlockPreconditioner(Jacobian jacobian, solvers::Options options, bool is_linear)
    : jacobian_(std::move(jacobian)),
      options_(std::move(options)),
      is_linear_(is_linear),
      left_(jacobian_.space().runtime(), jacobian_.space().size(), "block residual") {}

BlockPreconditioner::~BlockPreconditioner() = default;

bool BlockPreconditioner::keeps_structure() {
  return roles_ == elimination_order(jacobian_) && history_ == history_of(jacobian_) &&
         std::ranges::all_of(blocks_, &FieldBlock::keeps_structure);
}

void BlockPreconditioner::rebuild() {
  if (!keeps_structure()) {
    // Only a finished set-up may pass for one to keep.
    roles_.clear();
    blocks_.clear();
    std::vector<FieldRole> roles = elimination_order(jacobian_);
    for (const FieldRole& role : roles)
      blocks_.push_back(std::make_unique<FieldBlock>(jacobian_, role, options_, is_linear_));
    if (!has_warned_) has_warned_ = warns_of_unstable_pair(jacobian_.space(), roles);
    roles_ = std::move(roles);
    history_ = history_of(jacobian_);
  }
  for (const auto& block : blocks_) std::ranges::for_each(block->solvers(), &LinearSolver::rebuild);
}

void BlockPreconditioner::update() {
  if (!keeps_structure()) return rebuild();
  for (const auto& block : blocks_) {
    for (LinearSolver& solver : block->solvers()) {
      if (solver.is_stale()) solver.update();
    }
  }
}

bool BlockPreconditioner::is_due_for_rebuild() {
  return !keeps_structure() || std::ranges::any_of(blocks_, [](const auto& block) {
    return std::ranges::any_of(block->solvers(), &LinearSolver::is_due_for_rebuild);
  });
}

void BlockPreconditioner::apply(const Vector& x, Vector& y) const {
  y.zero();
  blocks_.back()->apply(x, y);
  for (const auto& block : blocks_ | std::views::reverse | std::views::drop(1)) {
    // The whole Jacobian costs little beside a V-cycle, and the blocks off the diagonal then need no kernels.
    jacobian_.apply(y, left_);
    axpby(1, x, -1, left_);
    block->apply(left_, y);
  }
}

Vector BlockPreconditioner::diagonal() const {
  Vector all = jacobian_.space().vector("diagonal");
  for (const auto& block : blocks_) {
    if (block->solvers().empty()) continue;
    jacobian_.space().insert(block->solvers().front().preconditioner().inverse_diagonal(), block->field(), all);
  }
  invert(all);
  return all;
}

std::optional<std::string> BlockPreconditioner::field_without_diagonal() const {
  for (const auto& block : blocks_) {
    if (block->solvers().empty()) return block->field();
    LinearSolver& solver = block->solvers().front();
    const Vector& inverse = solver.preconditioner().inverse_diagonal();
    const double zeros = reduce(inverse.runtime(), inverse.size(), kernel::CountZeros{in(inverse)})[0];
    if (zeros > static_cast<double>(solver.jacobian().constraints()->global_count())) return block->field();
  }
  return {};
}

bool BlockPreconditioner::has_lost_multigrid() const {
  return std::ranges::any_of(blocks_, [](const auto& block) {
    return std::ranges::any_of(block->solvers(),
                               [](const LinearSolver& solver) { return solver.preconditioner().has_fallen_back(); });
  });
}

std::string BlockPreconditioner::name() const {
  std::vector<std::string> parts(blocks_.size());
  std::ranges::transform(blocks_, parts.begin(), &FieldBlock::name);
  return "blocks: " + join(parts);
}

}  // namespace kiln::internal
