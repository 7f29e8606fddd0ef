#include "apps/run/recorder.hpp"

namespace kiln::apps {

Recorder::Recorder(Job& job, Model& model) : job_(job), model_(model) {
  Table columns{{"time"}};
  for (const Report& report : model.reports.evaluate(model.unknown(), 0)) columns.names.push_back(report.name);
  job.begin();
  history_.emplace(job.runtime.communicator(), job.output / "history.csv", columns);
}

void Recorder::report(double time) {
  const auto region = job_.runtime.time("report");
  job_.summary.reports = model_.reports.evaluate(model_.unknown(), time);
  std::vector<double> row{time};
  for (const Report& report : job_.summary.reports) row.push_back(report.value);
  history_->append(row);
}

void Recorder::write_fields(const std::string& file_name, double time) {
  if (!job_.writing.writes_fields) return;
  const auto region = job_.runtime.time("output");
  if (!writer_) writer_.emplace(model_.space, job_.deck.resolved());
  std::vector<ResultField> fields;
  for (const ResultField& field : model_.state) fields.push_back({field.name, field.values.share(), field.shape});
  model_.derive(fields);
  writer_->write(job_.output / file_name, fields, time);
}

}  // namespace kiln::apps
