#include "apps/run/time_loop.hpp"

#include <cmath>

#include "apps/run/progress.hpp"
#include "apps/run/recorder.hpp"

namespace kiln::apps {
namespace {

class TimeLoop {
 public:
  TimeLoop(Job& job, Model& model, const Steps& steps)
      : job_(job), model_(model), steps_(steps), recorder_(job, model) {}

  void run(const Advance& advance) {
    record();
    Progress progress(job_.log(), steps_, step_);
    while (step_ < steps_.count) {
      try {
        take_step(advance);
      } catch (const SolveError& error) {
        throw SolveError("Step {} of {}: {}", step_, steps_.count, error.what());
      }
      record();
      progress.after(step_, job_.summary.solves);
    }
  }

 private:
  bool is_due(Size every) const { return step_ == steps_.count || (every > 0 && step_ % every == 0); }
  bool fields_are_due() const { return is_due(job_.writing.every); }
  bool report_is_due() const { return is_due(job_.writing.report_every); }

  void take_step(const Advance& advance) {
    const auto region = job_.runtime.time("solve");
    ++step_;
    job_.summary.solves += advance(steps_.time_after(step_ - 1), steps_.time_after(step_));
    job_.summary.steps = step_;
    job_.summary.time = steps_.time_after(step_);
    // Between outputs nothing waits for the device.
    if (report_is_due() && !job_.summary.reports.empty()) job_.runtime.device().synchronize();
    if (fields_are_due() && !std::isfinite(norm(model_.unknown()))) {
      throw SolveError("the solution is no longer finite. Check the deck's expressions, or try a shorter step.");
    }
  }

  void record() {
    const double time = steps_.time_after(step_);
    if (report_is_due()) recorder_.report(time);
    if (!fields_are_due()) return;
    const bool is_series = job_.writing.every > 0;
    recorder_.write_fields(is_series ? fmt::format("solution_{:06}.vtkhdf", step_) : "solution.vtkhdf", time);
  }

  Job& job_;
  Model& model_;
  Steps steps_;
  Recorder recorder_;
  Size step_ = 0;  // The steps done, or the one under way.
};

}  // namespace

void march(Job& job, Model& model, const Steps& steps, const Advance& advance) {
  job.log().progress("  time      {} steps of {:.6g}, to {:.6g}", steps.count, steps.length, steps.end);
  TimeLoop(job, model, steps).run(advance);
}

}  // namespace kiln::apps
