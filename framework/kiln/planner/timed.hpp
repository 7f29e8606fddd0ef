#pragma once

#include <utility>

#include "kiln/planner/planner.hpp"

namespace kiln::internal {

/// Times the candidates of a large problem, once for each kind of device, and keeps the winner's number in the cache.
class TimedPlanner : public Planner {
 public:
  /// With fewer points on a rank, compiling the other candidates would take longer than the best could save.
  static constexpr Size points_worth_timing_on_gpu = 300'000, points_worth_timing_on_cpu = 1'500'000;

  explicit TimedPlanner(Runtime runtime) : runtime_(std::move(runtime)) {}

  void announce(const SourcesFor& /*sources*/) const override {}
  Optimisation optimisation(double points, bool is_hot, int effort) const override;
  TangentOrder order(const TangentTraits& tangent) const override;
  bool compares_kernels() const override { return true; }
  bool times(const Candidates& candidates) const override;
  void choose(Candidates& candidates) const override;
  bool keeps_smoothers() const override { return true; }
  bool wants_direct(double unknowns, double entries, const std::function<bool()>& is_ill_conditioned) const override;
  bool wants_multigrid(GlobalIndex unknowns, const std::function<bool()>& is_ill_conditioned) const override;

 private:
  Runtime runtime_;
};

}  // namespace kiln::internal
