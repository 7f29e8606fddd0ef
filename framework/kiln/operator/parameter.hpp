#pragma once

#include <optional>
#include <string>
#include <utility>

#include "kiln/operator/qfunction.hpp"

namespace kiln {

/// A number that derivatives are taken by.
struct Parameter {
  /// A field of a QFunction's context, which must be a double, or one entry of an array of them.
  Parameter(QFunction its_function, std::string field, int its_entry = 0)
      : function(std::move(its_function)), name(std::move(field)), entry(its_entry) {}
  /// One that expressions use, and that their Scope follows.
  explicit Parameter(std::string its_name) : name(std::move(its_name)) {}

  std::optional<QFunction> function;
  std::string name;
  int entry = 0;
};

}  // namespace kiln
