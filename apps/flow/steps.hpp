#pragma once

#include <optional>

#include "cfl.hpp"
#include "mass_watch.hpp"
#include "stability.hpp"

namespace kiln::apps {

/// A flow's time steps: of the deck's length, or of its CFL number. Everything here is collective.
class FlowSteps : public StepSchedule {
 public:
  FlowSteps(const FlowProblem& problem, Splitting& scheme, Averages& averages);

  void start(Size step, double time, const Table& earlier) override;
  solvers::Result complete_first_state() override;
  solvers::Result take(Size step, double& time) override;
  std::optional<Size> count() const override { return equal_ ? std::optional(equal_->count) : std::nullopt; }
  double end() const override { return end_; }

  double greatest_cfl() const { return watch_.greatest_cfl(); }

 private:
  struct Step {
    double length, end;
  };
  Step equal_step(Size step, double time) const;
  Step step_by_cfl(double time, double cfl_per_length) const;
  solvers::Result advance(Size step, double& time);
  void look_at_mass(double time);

  const Job& job_;
  const DeckValue time_;
  Splitting& scheme_;
  Averages& averages_;
  CflGauge gauge_;
  StabilityWatch watch_;
  /// Without boundaries the splitting has no error of its own.
  std::optional<MassWatch> mass_watch_;
  double end_;
  /// Without it, the next two hold.
  std::optional<Steps> equal_;
  double cfl_ = 0, longest_ = 0;
  Size first_step_ = 1;
};

}  // namespace kiln::apps
