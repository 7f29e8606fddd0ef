#include "kiln/planner/planner.hpp"

#include "kiln/planner/forecast.hpp"
#include "kiln/planner/timed.hpp"

namespace kiln::internal {
namespace {

/// Different kernels round differently, so timing must not choose among them. It still chooses the block of threads,
/// which changes no bit.
class RulePlanner : public TimedPlanner {
 public:
  using TimedPlanner::TimedPlanner;

  // Optimised code rounds differently, and stored results keep their bits.
  Optimisation optimisation(double points, bool is_hot, int /*effort*/) const override {
    return TimedPlanner::optimisation(points, is_hot, 1);
  }
  // On straight elements recomputing nearly always wins.
  TangentOrder order(const TangentTraits& tangent) const override {
    return tangent.is_curved ? TimedPlanner::order(tangent) : TangentOrder::recomputed_only;
  }
  bool compares_kernels() const override { return false; }
  bool keeps_smoothers() const override { return false; }
  // Stored results of small problems have Jacobi's bits, so the direct solver waits for a stall.
  bool wants_direct(double, double, const std::function<bool()>&) const override { return false; }
};

}  // namespace

std::unique_ptr<const Planner> Planner::of(const Runtime& runtime) {
  const RuntimeOptions& options = runtime.options();
  std::unique_ptr<const Planner> planner =
      options.reproducible ? std::make_unique<RulePlanner>(runtime) : std::make_unique<TimedPlanner>(runtime);
  if (options.also_compile_for.empty() && options.compile_for_scale == 1) return planner;
  return std::make_unique<ForecastPlanner>(runtime, std::move(planner));
}

}  // namespace kiln::internal
