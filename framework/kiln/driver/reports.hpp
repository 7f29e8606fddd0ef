#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/operator/quantity.hpp"

namespace kiln::apps {

/// The deck's `report` block. Everything here is collective.
class Reports {
 public:
  /// Makes the quantity of an expression. `entry` is the report that asks for it.
  using Maker = std::function<Quantity(const Expression&, const Over&, const DeckValue& entry)>;

  Reports(const Job& job, const Scope& scope, const Maker& make);
  /// For expressions that need only the solution, and perhaps a known field.
  Reports(const Job& job, const Scope& scope, const Space& space, const std::optional<Field>& known = {});

  std::vector<Report> evaluate(const Vector& u, double time) const;

 private:
  struct Entry {
    Report report;
    std::function<double(const Vector&, double)> measure;
  };
  std::vector<Entry> entries_;
};

}  // namespace kiln::apps
