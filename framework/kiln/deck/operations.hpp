#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::internal {

/// An operator or function of expressions, for the host and for kernels.
struct Operation {
  using Arguments = std::array<const double*, 3>;

  std::string_view name;
  int arity;
  std::string_view code;  ///< C++, with {0}, {1} and {2} for the arguments. Empty for a call by the same name.
  void (*apply)(int count, const Arguments& arguments, double* results);
};

/// That of a term with a table, which does the work.
inline constexpr Operation table_lookup{"table", 1, {}, nullptr};

/// Null if there is none.
const Operation* find_operation(std::string_view name);

std::vector<std::string> function_names();

}  // namespace kiln::internal
