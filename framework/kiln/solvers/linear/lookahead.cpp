#include "kiln/solvers/linear/lookahead.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kiln/linalg/loop.hpp"
#include "kiln/operator/assembly/assembly.hpp"
#include "kiln/operator/interpolation.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/multigrid/degree_levels.hpp"
#include "kiln/solvers/multigrid/schwarz.hpp"

namespace kiln::internal {
namespace {

// Where there are more, as with many materials, they mostly share these ones' kernels.
constexpr std::size_t most_terms = 8;

std::vector<LinearTerm*> first_terms(const Jacobian& jacobian) {
  std::vector<LinearTerm*> terms = jacobian.terms();
  terms.resize(std::min(terms.size(), most_terms));
  return terms;
}

bool may_use_multigrid(const Space& space, const solvers::Options& options) {
  // Several fields have it within their blocks, which look ahead for themselves.
  if (options.make_preconditioner || space.has_fields() || !space.shared_nodes()->mesh) return false;
  return options.preconditioner == solvers::Preconditioner::multigrid ||
         (options.preconditioner == solvers::Preconditioner::automatic &&
          Planner::of(space.runtime())->wants_multigrid(space.global_size(), [] { return true; }));
}

std::vector<TangentPattern> patterns_of(const Jacobian& jacobian) {
  std::vector<TangentPattern> patterns;
  for (LinearTerm* term : first_terms(jacobian)) patterns.push_back(term->pattern());
  return patterns;
}

// A first guess is often a constant, at which entries vanish that Newton's later steps have.
Jacobian jacobian_near(const Operator& f, const Vector& u) {
  if (f.is_linear() || f.space().has_fields() || !f.space().shared_nodes()->mesh) return f.jacobian(u);
  Vector near = like(u, "state");
  copy(random_vector(Constraints(f.space())), near);
  multiply(near, near, near);
  constexpr double nudge = 1e-4;
  const double size = norm(u) / std::sqrt(static_cast<double>(f.space().global_size()));
  axpby(1, u, nudge * (size > 0 ? size : 1), near);
  return f.jacobian(near);
}

}  // namespace

Lookahead::Lookahead(const Operator& f, const Vector& u, const solvers::Options& options)
    : Lookahead(jacobian_near(f, u), f.state().terms, options, f.is_linear()) {}

void Lookahead::start(const Jacobian& jacobian, const solvers::Options& options, bool is_linear) {
  const Lookahead started(jacobian, {}, options, is_linear);
}

Lookahead::Lookahead(const Jacobian& jacobian, std::span<const Term> residual, const solvers::Options& options,
                     bool is_linear)
    : levels_{jacobian}, uses_multigrid_(may_use_multigrid(jacobian.space(), options)) {
  const Runtime& runtime = jacobian.space().runtime();
  const auto region = runtime.time("lookahead");
  Jit& jit = runtime.jit();
  // The finest tangent comes first, since the solve waits for it before it can tell what else it needs.
  for (LinearTerm* term : first_terms(levels_.front())) jit.start({term->builder_source()});
  Ports ports;
  for (const Term& term : residual | std::views::take(most_terms)) jit.start({likeliest_source(term.plan(ports))});
  if (uses_multigrid_) start_sparse_loops(runtime);
  while (uses_multigrid_ && levels_.back().space().degree() > 1) {
    levels_.push_back(levels_.back().on(coarser_space(levels_.back().space())));
  }
  start_products({});
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    const Space& space = levels_[k].space();
    // An assembled level asks for its diagonal only once the Jacobian has changed.
    const bool has_diagonal = !space.has_fields() && (k == 0 || space.degree() > 1 || !is_linear);
    for (LinearTerm* term : first_terms(levels_[k])) {
      jit.start({term->builder_source()});
      if (has_diagonal) jit.start({DiagonalAssembler::source(term->term())});
    }
    if (k + 1 == levels_.size()) break;
    jit.start(Interpolation(levels_[k + 1].space(), space).float_sources());
    if (Schwarz::is_wanted(jacobian.space(), options.smoother) && Schwarz::suits(space))
      jit.start({Schwarz::source(space)});
  }
  follow(levels_.front());
}

void Lookahead::follow(const Jacobian& jacobian) {
  std::vector<TangentPattern> patterns = patterns_of(jacobian);
  if (patterns == patterns_) return;
  start_products(patterns);
  patterns_ = std::move(patterns);
}

void Lookahead::start_products(const std::vector<TangentPattern>& patterns) const {
  Jit& jit = levels_.front().space().runtime().jit();
  const std::vector<LinearTerm*> finest = first_terms(levels_.front());
  for (std::size_t t = 0; t < finest.size(); ++t) {
    const auto pattern = patterns.empty() ? std::nullopt : std::optional(patterns[t]);
    // Most terms without gradients are loads, whose pattern will show that they need no kernels.
    if (!pattern && !finest[t]->term().function.promises().uses_gradients) continue;
    jit.start(finest[t]->kernel_sources(Precision::full, pattern));
    for (std::size_t k = 0; uses_multigrid_ && k < levels_.size(); ++k) {
      const LinearTerm& term = *levels_[k].terms()[t];
      if (levels_[k].space().degree() > 1) {
        jit.start(term.kernel_sources(Precision::single, pattern));
      } else if (pattern && pattern->numbers > 0) {
        jit.start({ElementColumns::source(term.term(), *pattern)});
      }
    }
  }
}

}  // namespace kiln::internal
