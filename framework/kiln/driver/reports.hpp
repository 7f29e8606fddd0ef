#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/operator/quantity.hpp"

namespace kiln {

/// The deck's `report` block. Everything here is collective.
class Reports {
 public:
  /// `make` gives the quantity of an expression, for the report `entry` that asks for it.
  Reports(const Job& job, const Scope& scope,
          const std::function<Quantity(const Expression&, const Over&, const DeckValue& entry)>& make);
  /// For expressions that need only the solution, and perhaps a known field.
  Reports(const Job& job, const Scope& scope, const Space& space, const std::optional<Field>& known = {});

  std::vector<Report> evaluate(const Vector& u, double time) const;

 private:
  struct Measurement {
    Report report;
    std::function<double(const Vector&, double)> measure;
  };
  std::vector<Measurement> measurements_;
};

}  // namespace kiln
