#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/operator/constraints.hpp"
#include "kiln/operator/objective.hpp"

namespace kiln {

namespace internal {
class Line;
class Reactions;
}  // namespace internal

/// The deck's `report` block. Everything here is collective.
class Reports {
 public:
  /// `make` gives the quantity of an expression, for the report `entry` that asks for it.
  Reports(const Job& job, const Scope& scope,
          const std::function<Quantity(const Expression&, const Over&, const DeckValue& entry)>& make);
  /// For expressions that need only the solution, and perhaps a known field.
  Reports(const Job& job, const Scope& scope, const Space& space, const std::optional<Field>& known = {});

  /// Makes `reaction` reports possible. `solve` calls it; an app with steps of its own does, before `march`.
  /// `set_residual` gives the whole left side of the equations, rates included, at the model's present state.
  void take_reactions_from(const Constraints& constraints, std::function<void(Vector& residual)> set_residual);

  /// All but the lines, whose files `solve` and `march` write.
  std::vector<Report> evaluate(const Vector& u, double time) const;

  /// For Solver::gradient. Nothing for a report that has none: a min, a max, a line or a frequency.
  std::optional<Objective> objective(const std::string& name) const;

  /// Internal: the values of `frequency` reports, which are NaN until then.
  void set_frequencies(std::vector<double> frequencies) { *frequencies_ = std::move(frequencies); }
  /// Internal.
  internal::Reactions& reactions() const { return *reactions_; }
  /// Internal.
  const std::vector<std::shared_ptr<const internal::Line>>& lines() const { return lines_; }

 private:
  struct Measurement {
    Report report;
    std::function<double(const Vector& u, double time, const std::vector<double>& reactions)> measure;
    std::function<Objective()> objective = {};
  };
  std::vector<Measurement> measurements_;
  std::shared_ptr<std::vector<double>> frequencies_ = std::make_shared<std::vector<double>>();
  std::shared_ptr<internal::Reactions> reactions_;
  std::vector<std::shared_ptr<const internal::Line>> lines_;
};

}  // namespace kiln
