#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kiln/comm/communicator.hpp"

namespace kiln {

namespace internal {
class DraftFile;
}

/// Named columns of numbers.
struct Table {
  std::vector<std::string> names;
  std::vector<double> values;  ///< [row][column]

  /// The same rows under other names. A column that this table lacks holds NaN.
  Table with_columns(const std::vector<std::string>& wanted) const;
};

/// A CSV file that grows by a row at a time, and can be read at any moment. Everything here is collective.
class History {
 public:
  /// Replaces the file by the table's header and rows.
  History(Communicator ranks, const std::filesystem::path& path, Table start);

  void append(const std::vector<double>& row);
  const Table& table() const { return table_; }

 private:
  Communicator ranks_;
  Table table_;
  std::shared_ptr<internal::DraftFile> file_;
};

namespace internal {

/// Text as a CSV cell that a spreadsheet shows as text: quoted as needed, with ' before what would be a formula.
std::string csv_text(const std::string& text);

}  // namespace internal
}  // namespace kiln
