#include "kiln/planner/forecast.hpp"

#include <utility>

#include "kiln/planner/timed.hpp"

namespace kiln::internal {

ForecastPlanner::ForecastPlanner(Runtime runtime, std::unique_ptr<const Planner> later)
    : runtime_(std::move(runtime)),
      later_(std::move(later)),
      architecture_(runtime_.options().also_compile_for),
      scale_(runtime_.options().compile_for_scale) {}

void ForecastPlanner::announce(const SourcesFor& sources) const {
  if (is_for_gpu()) runtime_.jit().precompile(sources(Target::of(architecture_)), architecture_);
}

Optimisation ForecastPlanner::optimisation(double points, bool is_hot, int effort) const {
  return later_->optimisation(scale_ * points, is_hot, effort);
}

TangentOrder ForecastPlanner::order(const TangentTraits& tangent) const {
  const TangentOrder order = later_->order(tangent);
  if (!is_for_gpu() || tangent.is_curved || order == TangentOrder::recomputed_only) return order;
  // A GPU recomputes a linear term on straight elements faster than it reads one, unless the tangent is very small. A
  // nonlinear term must read u to be recomputed, so there timing can end either way.
  const bool may_store = !tangent.is_linear || (tangent.is_small() && !tangent.has_3d_gradients);
  return may_store ? TangentOrder::stored_first : TangentOrder::recomputed_first;
}

void ForecastPlanner::choose(Candidates& candidates) const {
  announce([&](const Target& target) { return candidates.sources(target); });
  if (is_for_gpu() && !runtime_.device().is_gpu()) return allocate_as_timing_would(candidates);
  if (scale_ > 1 && scale_ * static_cast<double>(candidates.points()) >= TimedPlanner::points_worth_timing_on_cpu) {
    runtime_.jit().compile(candidates.sources(Target::of(runtime_.device())));
  }
  later_->choose(candidates);
}

// A CPU's speeds say nothing of a GPU's, so the likeliest candidate wins. But the peak of memory must include what
// timing needs: its vectors, and a stored tangent.
void ForecastPlanner::allocate_as_timing_would(Candidates& candidates) const {
  const auto vectors = runtime_.device().allocate(candidates.bytes_for_timing(), "vectors for tuning");
  std::size_t stored = 0;
  while (stored < candidates.size() && !candidates.stores_tangent(stored)) ++stored;
  if (stored > 0 && stored < candidates.size()) candidates.make({stored});
  candidates.make({});
}

bool ForecastPlanner::wants_direct(double unknowns, double entries,
                                   const std::function<bool()>& is_ill_conditioned) const {
  return later_->wants_direct(scale_ * unknowns, scale_ * entries, is_ill_conditioned);
}

// The GPU's mesh may be much finer than this one, and Jacobi's kernels are among multigrid's.
bool ForecastPlanner::wants_multigrid(GlobalIndex unknowns, const std::function<bool()>& is_ill_conditioned) const {
  // Asking applies the Jacobian, so that its kernels are timed, as in the real run, before multigrid takes memory.
  return later_->wants_multigrid(unknowns, is_ill_conditioned) || is_for_gpu();
}

}  // namespace kiln::internal
