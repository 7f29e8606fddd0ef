#include "kiln/driver/time_loop.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/driver/run/checkpointer.hpp"
#include "kiln/driver/run/progress.hpp"
#include "kiln/driver/run/recorder.hpp"
#include "kiln/driver/run/run_deck.hpp"
#include "kiln/driver/run/settings.hpp"

namespace kiln {
namespace {

using Advance = std::function<solvers::Result(double from, double to)>;

bool has_finite_value(const Report& report) { return std::isfinite(report.value); }

class TimeLoop {
 public:
  TimeLoop(Job& job, Model& model, const Steps& steps, solvers::Solver* solver)
      : job_(job),
        model_(model),
        checkpointer_(job, model, solver),
        step_(job.summary.steps),
        steps_(steps.resumed(job.deck["time"], step_, job.summary.time)),
        recorder_(job, model, checkpointer_.earlier()) {
    checkpointer_.clear();
  }

  void run(const Advance& advance) {
    record();
    internal::Progress progress(job_.log(), steps_, step_);
    while (!is_last()) {
      try {
        take_step(advance);
        const std::optional<std::string> reason = is_last() ? std::nullopt : checkpointer_.reason_to_stop();
        const bool saves = reason || checkpoint_is_due();
        if (saves || fields_are_due() || step_ == 1) require_finite();
        record();
        if (!std::ranges::all_of(job_.summary.reports, has_finite_value)) require_finite();
        progress.after(step_, job_.summary.solves);
        if (saves) save(reason);
      } catch (const SolveError& error) {
        throw SolveError("Step {} of {}: {}", step_, steps_.count, error.what());
      }
    }
    recorder_.warn_of_strays();
  }

 private:
  bool is_last() const { return step_ == steps_.count || step_ == job_.options().limits.last_step; }
  bool is_due(Size every) const { return is_last() || (every > 0 && step_ % every == 0); }
  bool fields_are_due() const { return is_due(job_.output_settings().every); }
  bool report_is_due() const { return is_due(job_.output_settings().report_every); }
  bool checkpoint_is_due() const {
    return job_.options().restarts && job_.output_settings().checkpoint_every > 0 &&
           is_due(job_.output_settings().checkpoint_every);
  }

  void take_step(const Advance& advance) {
    const auto region = job_.runtime.time("solve");
    const double end = steps_.time_after(++step_);
    job_.summary.solves += advance(job_.summary.time, end);
    job_.summary.steps = step_;
    job_.summary.time = end;
    // Between outputs nothing waits for the device.
    if (fields_are_due() || checkpoint_is_due() || (report_is_due() && !job_.summary.reports.empty())) {
      job_.runtime.device().synchronize();
    }
  }

  void require_finite() {
    if (std::isfinite(norm(model_.unknown()))) return;
    throw SolveError("the solution is no longer finite. Check the deck's expressions, or try a shorter step.");
  }

  void record() {
    if (report_is_due()) recorder_.report();
    if (fields_are_due()) recorder_.write_fields();
  }

  void save(const std::optional<std::string>& reason_to_stop) {
    const std::filesystem::path file = checkpointer_.write(recorder_.tables());
    if (!reason_to_stop) return;
    throw internal::Stopped("{} ended the run after step {} of {}. --restart continues it from '{}'.", *reason_to_stop,
                            step_, steps_.count, file.string());
  }

  Job& job_;
  Model& model_;
  internal::Checkpointer checkpointer_;
  Size step_;  // The steps done, or the one under way.
  Steps steps_;
  internal::Recorder recorder_;
};

}  // namespace

void march(Job& job, Model& model, const Steps& steps, const Advance& advance, solvers::Solver* solver) {
  job.log().progress("  time      {} steps of {:.6g}, to {:.6g}", steps.count, steps.length, steps.end);
  TimeLoop(job, model, steps, solver).run(advance);
}

}  // namespace kiln
