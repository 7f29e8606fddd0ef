#pragma once

#include <memory>
#include <string>

#include "kiln/planner/planner.hpp"

namespace kiln::internal {

/// For a run that stands in for a later one: on a mesh `compile_for_scale` times as large, or on the GPU that
/// `also_compile_for` names. It fills the cache with every kernel that the later run might choose, and where it cannot
/// know a choice it takes the one that needs more memory.
class ForecastPlanner : public Planner {
 public:
  /// `later` is the planner that the later run will have.
  ForecastPlanner(Runtime runtime, std::unique_ptr<const Planner> later);

  void announce(const SourcesFor& sources) const override;
  Optimisation optimisation(double points, bool is_hot, int effort) const override;
  TangentOrder order(const TangentTraits& tangent) const override;
  bool compares_kernels() const override { return later_->compares_kernels(); }
  bool times(const Candidates& candidates) const override { return later_->times(candidates); }
  void choose(Candidates& candidates) const override;
  bool keeps_smoothers() const override { return later_->keeps_smoothers(); }
  bool wants_direct(double unknowns, double entries, const std::function<bool()>& is_ill_conditioned) const override;
  bool wants_multigrid(GlobalIndex unknowns, const std::function<bool()>& is_ill_conditioned) const override;

 private:
  bool is_for_gpu() const { return !architecture_.empty(); }
  void allocate_as_timing_would(Candidates& candidates) const;

  Runtime runtime_;
  std::unique_ptr<const Planner> later_;
  std::string architecture_;
  double scale_;
};

}  // namespace kiln::internal
