#include "kiln/solvers/blocks/field_block.hpp"

#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/solvers/linear/lookahead.hpp"

namespace kiln::internal {

using solvers::Preconditioner;

namespace {

bool has_negative_trace(const Jacobian& block) {
  Vector diagonal = block.diagonal();
  block.constraints()->fill(diagonal);
  return sum(diagonal) < 0;
}

bool iterates(const LinearSolver& solver) { return solver.preconditioner().kind() == Preconditioner::jacobi; }

}  // namespace

FieldBlock::FieldBlock(const Jacobian& whole, const FieldRole& role, const solvers::Options& options, bool is_linear)
    : space_(whole.space()),
      field_(role.name),
      residual_(space_.runtime(), space_.field(field_).size(), "block residual"),
      part_(like(residual_, "block correction")),
      sum_(like(residual_, "block correction")) {
  const std::vector<LinearTerm*> all = whole.terms();
  std::vector<Term> own;
  own.reserve(role.terms.size());
  for (const std::size_t t : role.terms) own.push_back(all[t]->term().block(field_, field_));
  // Under a higher degree a second coarse cycle costs less than the outer iterations that it saves on a fine mesh.
  const int coarse_cycles = space_.field(field_).degree() > 1 ? 2 : 1;
  const auto add_solver = [&](std::vector<Term> terms, bool is_stiff) {
    for (const Term& term : own) terms.emplace_back(term).is_negated = is_negated_;
    const solvers::Options chosen{.preconditioner = is_stiff ? options.preconditioner : Preconditioner::jacobi,
                                  .smoother = options.smoother,
                                  .coarse_cycles = coarse_cycles};
    solvers_.emplace_back(whole.block_of(field_, std::move(terms)), chosen, is_linear);
    if (space_.runtime().jit().should_look_ahead()) Lookahead::start(solvers_.back().jacobian(), chosen, is_linear);
  };
  if (!role.eliminated.empty()) {
    schur_.emplace(whole, field_, role.eliminated).update();
    is_negated_ = schur_->is_negative();
    has_inertia_ = schur_->has_inertia();
    add_solver(schur_->short_waves(), role.is_stiff);
    if (has_inertia_) add_solver(schur_->long_waves(), true);
  } else if (!own.empty()) {
    is_negated_ = has_negative_trace(whole.block_of(field_, own));
    add_solver({}, role.is_stiff);
  }
}

bool FieldBlock::keeps_structure() {
  if (!schur_) return true;
  schur_->update();
  return schur_->is_negative() == is_negated_ && schur_->has_inertia() == has_inertia_;
}

void FieldBlock::apply(const Vector& x, Vector& y) {
  const double sign = is_negated_ ? -1 : 1;
  sum_.zero();
  for (LinearSolver& solver : solvers_) {
    space_.extract(x, field_, residual_);
    if (!solver.null_space().basis().empty()) {
      // The whole Jacobian need not be singular where a block is, so the part that it cannot bear gets Jacobi's step.
      copy(residual_, part_);
      solver.remove_imbalance(residual_);
      axpby(-1, residual_, 1, part_);
      multiply(solver.preconditioner().inverse_diagonal(), part_, part_);
      axpby(sign, part_, 1, sum_);
    }
    if (iterates(solver)) {
      part_.zero();
      solver.solve(residual_, part_, {.reduction = 0.02, .max_iterations = 200});
    } else {
      solver.preconditioner().active().apply(residual_, part_);
    }
    axpby(sign, part_, 1, sum_);
  }
  space_.insert(sum_, field_, y);
}

std::string FieldBlock::name() const {
  std::vector<std::string> methods;
  methods.reserve(solvers_.size());
  for (const LinearSolver& solver : solvers_)
    methods.push_back(iterates(solver) ? solver.method() : solver.preconditioner().name());
  return fmt::format("{}{} by {}", schur_ ? "the Schur complement of " : "", field_, join(methods, " and "));
}

}  // namespace kiln::internal
