#include "kiln/driver/run/recorder.hpp"

#include "kiln/driver/reporting/line.hpp"
#include "kiln/driver/run/options.hpp"
#include "kiln/driver/run/settings.hpp"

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

void Recorder::write_fields() {
  if (!job_.output_settings().writes_fields) return;
  const auto region = job_.runtime.time("output");
  std::vector<ResultField> fields;
  fields.reserve(model_.state.size());
  for (const ResultField& field : model_.state) fields.push_back({field.name, field.values.share(), field.shape});
  model_.derive(fields);
  if (!job_.options().limits.writes_results) return;

  if (!writer_) writer_.emplace(model_.space, job_.deck.resolved());
  Summary& summary = job_.summary;
  const bool is_series = job_.output_settings().every > 0 && job_.deck["time"];
  summary.result = is_series ? series_.path(summary.steps) : job_.output / final_name;
  writer_->write(summary.result, fields, summary.time);
  if (is_series) series_.add(summary.steps, summary.time);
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
