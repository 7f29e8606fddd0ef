#pragma once

#include <functional>

#include "kiln/driver/model.hpp"
#include "kiln/driver/step_schedule.hpp"
#include "kiln/driver/steps.hpp"
#include "kiln/solvers/solver.hpp"

namespace kiln {

/// The time loop of all apps: steps, history, result files, checkpoints and progress. Implicit steps give their solver,
/// whose set-up the checkpoints carry. A signal or --wall-time ends it by an exception, which the app must let pass.
/// `advance` moves the model's state from one time to the next, and may leave work queued on the device. Collective.
void march(Job& job, Model& model, const Steps& steps,
           const std::function<solvers::Result(double from, double to)>& advance, solvers::Solver* solver = nullptr);

/// The same for steps of any lengths.
void march(Job& job, Model& model, StepSchedule& steps, solvers::Solver* solver = nullptr);

namespace internal {

/// As for equal steps, where `begin` completes the first state unless the run is resumed.
void march(Job& job, Model& model, const Steps& steps, const std::function<solvers::Result()>& begin,
           const std::function<solvers::Result(double from, double to)>& advance, solvers::Solver* solver);

}  // namespace internal
}  // namespace kiln
