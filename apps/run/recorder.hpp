#pragma once

#include <optional>
#include <string>

#include "apps/run/model.hpp"
#include "kiln/io/history.hpp"

namespace kiln::apps {

/// Writes a model's history and result files. Everything here is collective.
class Recorder {
 public:
  /// Tries the reports on the first state, so that a mistake in one shows before the solve, and then begins the job.
  Recorder(Job& job, Model& model);

  /// Evaluates the reports into the summary, and adds a row to the history.
  void report(double time);
  /// Does nothing if the deck asks for no fields.
  void write_fields(const std::string& file_name, double time);

 private:
  Job& job_;
  Model& model_;
  std::optional<History> history_;
  std::optional<ResultWriter> writer_;
};

}  // namespace kiln::apps
