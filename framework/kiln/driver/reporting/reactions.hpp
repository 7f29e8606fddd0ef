#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/io/history.hpp"
#include "kiln/operator/constraints.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln::internal {

/// The reports of what fixed values put into the body, which share one residual. Everything here is collective.
class Reactions {
 public:
  explicit Reactions(const Job& job) : job_(job) {}

  /// Reads a report's entry, and returns its place among the values.
  std::size_t add(const DeckValue& entry, const Scope& scope, const Group& over);
  /// See Reports::take_reactions_from.
  void connect(const Constraints& constraints, std::function<void(Vector&)> set_residual);

  /// What the residual is weighted by, once `connect` has been called.
  const Vector& weights(std::size_t place) const { return reactions_[place].weights.value(); }

  /// At the job's present step.
  std::vector<double> values();

  /// The state alone does not give the last step's rate, so checkpoints keep the values.
  Table table();
  void resume(const Table& earlier);

 private:
  struct Reaction {
    DeckValue entry;
    std::string field;  ///< What `at` calls it.
    int component;
    const Group* over;
    std::optional<Vector> weights;
  };
  std::vector<std::string> names() const;

  const Job& job_;
  std::vector<Reaction> reactions_;
  std::function<void(Vector&)> set_residual_;
  std::optional<Vector> residual_;
  std::vector<double> resumed_values_;
  Size resumed_step_ = -1;
};

/// Gives the operator's residual at its last commit if there was one, and until then that of `otherwise`.
std::function<void(Vector&)> committed_residual_or(const Operator& f, std::function<void(Vector&)> otherwise);

}  // namespace kiln::internal
