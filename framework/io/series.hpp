#pragma once

#include <filesystem>
#include <vector>

#include "kiln/io/history.hpp"
#include "kiln/io/results.hpp"

namespace kiln {

/// The files solution_STEP.vtkhdf of a folder, and their index solution.vtkhdf.series, which gives ParaView the times.
class ResultSeries {
 public:
  /// `earlier` is the table() of a series that this one continues. Collective.
  ResultSeries(const Space& space, std::string deck, std::filesystem::path folder, const Table& earlier = {});

  /// Returns the file's path. Collective.
  std::filesystem::path write(Size step, double time, const std::vector<ResultField>& fields);

  /// The step and time of each file.
  const Table& table() const { return table_; }

 private:
  void write_index() const;

  Communicator ranks_;
  ResultWriter writer_;
  std::filesystem::path folder_;
  Table table_{{"step", "time"}, {}};
};

}  // namespace kiln
