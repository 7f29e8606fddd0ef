// Functions that a deck gives as rows of numbers.
#pragma once

#include <span>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/deck/expression.hpp"

namespace kiln::internal {

struct TableRow {
  double argument, value;
  std::string where;  ///< For errors.
};

/// Piecewise linear, and constant beyond its ends.
class LookupTable {
 public:
  /// The arguments must all rise or all fall.
  explicit LookupTable(std::vector<TableRow> rows);

  double operator()(double argument) const;
  /// As kernel::look_up reads them.
  std::span<const double> numbers() const { return numbers_; }
  Size rows() const;

 private:
  std::vector<double> numbers_;
};

/// A copy of the scope with the functions of a deck's `tables`. Collective.
Scope with_tables(Scope scope, const Communicator& ranks, const DeckValue& tables);

}  // namespace kiln::internal
