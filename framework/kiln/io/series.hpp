#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kiln/io/history.hpp"

namespace kiln {

/// Names a folder's result files by step, and keeps their index, solution.vtkhdf.series, which gives ParaView the
/// times.
class ResultSeries {
 public:
  /// `earlier` is the table() of a series that this one continues. Collective.
  ResultSeries(Communicator ranks, std::filesystem::path folder, const Table& earlier = {});

  std::filesystem::path path(Size step) const;
  /// Adds a file to the index, once it is written. Collective.
  void add(Size step, double time);

  /// Internal: the folder's numbered result files and index that are not of this series, in order.
  std::vector<std::filesystem::path> strays() const;

  /// The step and time of each file.
  const Table& table() const { return table_; }

 private:
  /// Adds a row of the table to the text.
  void list(std::size_t row);

  Communicator ranks_;
  std::filesystem::path folder_;
  Table table_{{"step", "time"}, {}};
  // On rank 0.
  std::string text_;            ///< The index, up to its last entry.
  std::size_t file_bytes_ = 0;  ///< What this series last made of it on the disk.
};

}  // namespace kiln
