#pragma once

#include <functional>
#include <map>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/driver/reports.hpp"
#include "kiln/io/results.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/operator/stages.hpp"
#include "kiln/space/carried.hpp"

namespace kiln {

/// What an app hands over to be solved and recorded.
struct Model {
  /// A vector that the app goes on using. Together they are all that a time step starts from.
  Model& with_state(const std::string& name, const Vector& values, ResultField::Shape shape = {}) {
    state.push_back({name, values.share(), shape});
    return *this;
  }

  /// Has checkpoints keep the operator's state at points. `solve` and its like call this; an app with steps of its own
  /// does, before `march`.
  Model& with_point_state(const Operator& f) {
    stateful = f;
    return *this;
  }

  /// Has checkpoints, but not result files, keep more of what a step starts from.
  Model& with_carried(const std::string& name, Carried more) {
    carried[name] = std::move(more);
    return *this;
  }

  /// The first of the state, which is what the reports read.
  Vector& unknown() {
    if (state.empty()) throw InputError("The model has no unknown. Give it one with with_state(name, vector).");
    return state.front().values;
  }

  /// If it has fields, result files hold each under its own name.
  Space space;
  Reports reports;
  /// Adds fields to a result file that follow from the state, such as stresses.
  std::function<void(std::vector<ResultField>& fields)> derive;
  std::vector<ResultField> state;
  /// For implicit steps of an operator that reads them. They must outlive the solve.
  Stages* stages = nullptr;
  /// Internal.
  std::optional<Operator> stateful = {};
  /// Internal.
  std::map<std::string, Carried> carried = {};
};

}  // namespace kiln
