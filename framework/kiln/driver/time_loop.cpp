#include "kiln/driver/time_loop.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/driver/reporting/reactions.hpp"
#include "kiln/driver/run/checkpointer.hpp"
#include "kiln/driver/run/progress.hpp"
#include "kiln/driver/run/recorder.hpp"
#include "kiln/driver/run/run_deck.hpp"
#include "kiln/driver/run/settings.hpp"
#include "kiln/driver/step_schedule.hpp"

namespace kiln {
namespace {

using Advance = std::function<solvers::Result(double from, double to)>;
using Begin = std::function<solvers::Result()>;

bool has_finite_value(const Report& report) { return std::isfinite(report.value); }

class EqualSteps : public StepSchedule {
 public:
  EqualSteps(const Job& job, const Steps& steps, const Advance& advance, const Begin& begin)
      : job_(job), steps_(steps), advance_(advance), begin_(begin) {}

  void start(Size step, double time, const Table& /*earlier*/) override {
    steps_ = steps_.resumed(job_.deck["time"], step, time);
  }
  solvers::Result complete_first_state() override { return begin_ ? job_.solving(begin_) : solvers::Result(); }
  solvers::Result take(Size step, double& time) override {
    const double to = steps_.time_after(step);
    const solvers::Result solves = advance_(time, to);
    time = to;
    return solves;
  }
  std::optional<Size> count() const override { return steps_.count; }
  double end() const override { return steps_.end; }

 private:
  const Job& job_;
  Steps steps_;
  const Advance& advance_;
  const Begin& begin_;
};

class TimeLoop {
 public:
  TimeLoop(Job& job, Model& model, StepSchedule& steps, solvers::Solver* solver)
      : job_(job),
        model_(model),
        checkpointer_(job, model, solver),
        step_(job.summary.steps),
        steps_(resumed(steps)),
        recorder_(job, model, checkpointer_.earlier()) {
    checkpointer_.clear();
  }

  void run() {
    if (step_ == 0) job_.summary.solves += steps_.complete_first_state();
    record();
    internal::Progress progress(job_.log(), steps_, step_, job_.summary.time);
    while (!is_last()) {
      try {
        job_.runtime.poll();
        take_step();
        recorder_.poll_fields();
        const std::optional<std::string> reason = is_last() ? std::nullopt : checkpointer_.reason_to_stop();
        const bool saves = reason || checkpoint_is_due();
        if (saves || fields_are_due() || step_ == 1) require_finite();
        record();
        if (!std::ranges::all_of(job_.summary.reports, has_finite_value)) require_finite();
        progress.after(step_, job_.summary.time, job_.summary.solves);
        if (saves) save(reason);
      } catch (const SolveError& error) {
        rescue_fields();
        throw SolveError("Step {}: {}", step_name(), error.what());
      } catch (const InputError&) {
        rescue_fields();
        throw;
      } catch (const std::exception&) {
        // Other errors may not have reached the other ranks, which would have to join in.
        if (job_.runtime.communicator().size() == 1) rescue_fields();
        throw;
      }
    }
    recorder_.finish_fields();
    recorder_.write_lines();
    recorder_.warn_of_strays();
  }

 private:
  // The steps before an error may show what went wrong. A failure to write them must not hide that error.
  void rescue_fields() {
    try {
      recorder_.finish_fields();
    } catch (const Error& error) {
      job_.log().warning("{}", error.what());
    }
  }

  // Hands the steps and the reactions what the checkpoint has kept for them.
  StepSchedule& resumed(StepSchedule& steps) const {
    const auto kept = [&](const std::string& name) {
      return checkpointer_.earlier().contains(name) ? checkpointer_.earlier().at(name) : Table{};
    };
    steps.start(step_, job_.summary.time, kept("step_control"));
    model_.reports.reactions().resume(kept("reactions"));
    return steps;
  }

  std::string step_name() const {
    return steps_.count() ? fmt::format("{} of {}", step_, *steps_.count()) : std::to_string(step_);
  }

  bool is_last() const {
    const bool is_at_end = steps_.count() ? step_ == steps_.count() : job_.summary.time == steps_.end();
    return is_at_end || step_ == job_.options().limits.last_step;
  }
  bool is_due(Size every) const { return is_last() || (every > 0 && step_ % every == 0); }
  bool fields_are_due() const { return is_due(job_.output_settings().every); }
  bool report_is_due() const { return is_due(job_.output_settings().report_every); }
  bool checkpoint_is_due() const {
    return job_.options().restarts && job_.output_settings().checkpoint_every > 0 &&
           is_due(job_.output_settings().checkpoint_every);
  }

  void take_step() {
    const auto region = job_.runtime.time("solve");
    job_.summary.solves += steps_.take(++step_, job_.summary.time);
    job_.summary.steps = step_;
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
    if (fields_are_due()) recorder_.start_fields();
  }

  void save(const std::optional<std::string>& reason_to_stop) {
    // A resumed run does not write again what comes before its checkpoint.
    recorder_.finish_fields();
    std::map<std::string, Table> tables = recorder_.tables();
    if (Table control = steps_.table(); !control.names.empty()) tables["step_control"] = std::move(control);
    if (Table values = model_.reports.reactions().table(); !values.names.empty())
      tables["reactions"] = std::move(values);
    const std::filesystem::path file = checkpointer_.write(std::move(tables), reason_to_stop || is_last());
    if (!reason_to_stop) return;
    throw internal::Stopped("{} ended the run after step {}. --restart continues it from '{}'.", *reason_to_stop,
                            step_name(), file.string());
  }

  Job& job_;
  Model& model_;
  internal::Checkpointer checkpointer_;
  Size step_;  // The steps done, or the one under way.
  StepSchedule& steps_;
  internal::Recorder recorder_;
};

}  // namespace

void march(Job& job, Model& model, const Steps& steps, const Advance& advance, solvers::Solver* solver) {
  internal::march(job, model, steps, {}, advance, solver);
}

void internal::march(Job& job, Model& model, const Steps& steps, const Begin& begin, const Advance& advance,
                     solvers::Solver* solver) {
  job.log().progress("  time      {} steps of {:.6g}, to {:.6g}", steps.count, steps.length, steps.end);
  EqualSteps schedule(job, steps, advance, begin);
  kiln::march(job, model, schedule, solver);
}

void march(Job& job, Model& model, StepSchedule& steps, solvers::Solver* solver) {
  TimeLoop(job, model, steps, solver).run();
}

}  // namespace kiln
