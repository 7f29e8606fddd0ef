// Two columns of numbers, from a file as spreadsheets save it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/deck/tables.hpp"

namespace kiln::internal {

struct CsvOptions {
  /// Two headings, or numbers from 1. Without them the file must have just two columns of numbers.
  std::vector<std::string> columns;
  /// Without it the numbers must tell whether it is a point or a comma.
  std::optional<char> decimal;
};

/// `file` is what errors name.
std::vector<TableRow> csv_rows(const std::string& bytes, const std::string& file, const CsvOptions& options = {});

}  // namespace kiln::internal
