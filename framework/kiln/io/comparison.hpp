#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "kiln/comm/communicator.hpp"

namespace kiln {

/// Two values agree if they differ by at most absolute + relative * the largest magnitude in either file: of the whole
/// field if its components are related, as a vector's are, and else of their component.
struct Tolerance {
  double relative = 1e-8, absolute = 0;
};

/// Where a field differs most, for what is allowed. A value that is not finite counts as the largest difference.
struct FieldDifference {
  std::string name;
  double largest = 0, allowed = 0;
  double first = 0, second = 0;  ///< The two files' values there.
  std::array<double, 3> position{};
  int component = 0, components = 1;
  /// Points near a border between materials, if one file is so old that it holds a mean across the border there.
  Size left_out = 0;

  bool passed() const { return std::isfinite(largest) && largest <= allowed; }
  /// One line for people.
  std::string description() const;
};

struct Comparison {
  std::vector<FieldDifference> fields;
  std::vector<std::string> mismatches;  ///< What could not be compared: another mesh, a field in one file only.
  std::string remark;                   ///< Names the files' times, if they differ. That alone fails nothing.

  bool passed() const;
};

/// Compares two result files field by field. A file that cannot be read is an InputError. Collective.
Comparison compare_results(const Communicator& ranks, const std::filesystem::path& first,
                           const std::filesystem::path& second, const Tolerance& tolerance = {});

}  // namespace kiln
