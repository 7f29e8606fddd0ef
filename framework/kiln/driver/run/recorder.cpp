#include "kiln/driver/run/recorder.hpp"

#include "kiln/driver/reporting/line.hpp"
#include "kiln/driver/run/options.hpp"
#include "kiln/driver/run/settings.hpp"
#include "kiln/io/files.hpp"
#include "kiln/mesh/topology/numbering.hpp"

namespace kiln::internal {

constexpr const char* final_name = "solution.vtkhdf";

Recorder::Recorder(Job& job, Model& model, std::map<std::string, Table> earlier)
    : job_(job), model_(model), series_(job.runtime.communicator(), job.output, earlier["series"]) {
  std::vector<std::string> columns{"time"};
  for (const Report& report : model.reports.evaluate(model.unknown(), 0)) columns.push_back(report.name);
  for (const auto& line : model.reports.lines()) line->check(model.unknown());
  job.begin();
  for (const auto& line : model.reports.lines()) line->remove_file();
  history_.emplace(job.runtime.communicator(), job.output / "history.csv", earlier["history"].with_columns(columns));
  const bool writes_fields = job.output_settings().writes_fields && job.options().limits.writes_results;
  if (writes_fields || (job.options().restarts && job.output_settings().checkpoint_every > 0)) {
    require_shared_folder(job.runtime.communicator(), job.output);
  }
  if (!writes_fields) return;
  const auto region = job.runtime.time("output");
  files_.emplace(splitter_.nodal_space(), job.deck.resolved(), job.output_settings().pieces);
  if (!is_series()) prepare_final_file();
}

bool Recorder::is_series() const { return job_.output_settings().every > 0 && job_.deck["time"]; }

// The grid is most of a file, and can go to the disk during the solve. A small one is not worth the draft that a killed
// job would leave, and the grid of fields that jump between materials is not known yet.
void Recorder::prepare_final_file() {
  constexpr GlobalIndex least_nodes = 1 << 16;
  const DeckValue materials = job_.deck["materials"];
  const bool may_jump = model_.derive && materials.is_map() && materials.entries().size() > 1;
  if (!may_jump && splitter_.nodal_space().numbering().global >= least_nodes) files_->prepare(job_.output / final_name);
}

void Recorder::report() {
  const auto region = job_.runtime.time("report");
  Summary& summary = job_.summary;
  summary.reports = model_.reports.evaluate(model_.unknown(), summary.time);
  std::vector<double> row{summary.time};
  for (const Report& report : summary.reports) row.push_back(report.value);
  const std::vector<double>& rows = history_->table().values;
  if (rows.empty() || rows[rows.size() - row.size()] != summary.time) history_->append(row);
}

void Recorder::start_fields() {
  if (!job_.output_settings().writes_fields) return;
  finish_fields();
  const auto region = job_.runtime.time("output");
  std::vector<ResultField> fields = splitter_.fields_of(model_.state);
  if (model_.derive) model_.derive(fields);
  if (!files_) return;

  Summary& summary = job_.summary;
  summary.result = is_series() ? series_.path(summary.steps) : job_.output / final_name;
  files_->start(summary.result, fields, summary.time);
  unfinished_ = {summary.steps, summary.time};
}

void Recorder::poll_fields() {
  if (unfinished_ && files_->is_written()) finish_fields();
}

void Recorder::finish_fields() {
  if (!unfinished_) return;
  const auto region = job_.runtime.time("output");
  const Moment moment = *unfinished_;
  unfinished_.reset();
  files_->finish();
  if (is_series()) series_.add(moment.step, moment.time);
}

void Recorder::write_lines() const {
  for (const auto& line : model_.reports.lines()) line->write(model_.unknown());
}

void Recorder::warn_of_strays() const {
  if (job_.runtime.communicator().rank() != 0) return;
  std::vector<std::filesystem::path> strays = series_.strays();
  const std::filesystem::path single = job_.output / final_name;
  std::error_code unreadable;
  if (job_.summary.result != single && std::filesystem::exists(single, unreadable))
    strays.insert(strays.begin(), single);
  if (strays.empty()) return;
  job_.log().warning("'{}'{} left from an earlier run.", strays.front().string(),
                     strays.size() == 1 ? " is" : fmt::format(" and {} more are", strays.size() - 1));
}

}  // namespace kiln::internal
