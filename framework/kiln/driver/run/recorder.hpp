#pragma once

#include <map>
#include <optional>
#include <string>

#include "kiln/driver/model.hpp"
#include "kiln/driver/run/field_splitter.hpp"
#include "kiln/io/history.hpp"
#include "kiln/io/series.hpp"
#include "kiln/io/vtk/result_files.hpp"

namespace kiln::internal {

/// Writes a model's history and result files, at the summary's step and time. Everything here is collective.
class Recorder {
 public:
  /// Tries the reports on the first state, so that a mistake in one shows before the solve, and then begins the job.
  /// `earlier` are the tables() of the run that this one resumes.
  Recorder(Job& job, Model& model, std::map<std::string, Table> earlier = {});

  /// Evaluates the reports into the summary, and adds a row to the history unless it has one for this time.
  void report();
  /// Starts a result file, unless the deck asks for no fields. It is written while the run goes on.
  void start_fields();
  /// Gives that file its name and its place in the series, if all ranks have written it by now.
  void poll_fields();
  /// The same, but waits for them.
  void finish_fields();
  /// Of the final state.
  void write_lines() const;
  /// At the end, says if the folder holds result files of an earlier run, which could be taken for this one's.
  void warn_of_strays() const;

  /// What has been recorded so far. A result file counts once it is finished.
  std::map<std::string, Table> tables() const { return {{"history", history_->table()}, {"series", series_.table()}}; }

 private:
  bool is_series() const;
  void prepare_final_file();

  struct Moment {
    Size step;
    double time;
  };

  Job& job_;
  Model& model_;
  FieldSplitter splitter_{model_.space};
  std::optional<History> history_;
  std::optional<ResultFiles> files_;
  std::optional<Moment> unfinished_;
  ResultSeries series_;
};

}  // namespace kiln::internal
