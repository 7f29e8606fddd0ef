#include "kiln/io/series.hpp"

#include "kiln/core/text.hpp"
#include "kiln/io/files.hpp"

namespace kiln {
namespace {

std::string file_name(double step) { return fmt::format("solution_{:06}.vtkhdf", static_cast<Size>(step)); }

}  // namespace

ResultSeries::ResultSeries(const Space& space, std::string deck, std::filesystem::path folder, const Table& earlier)
    : ranks_(space.runtime().communicator()), writer_(space, std::move(deck)), folder_(std::move(folder)) {
  // A run that resumes in another folder does not have the earlier files.
  for (std::size_t i = 0; ranks_.rank() == 0 && i + 1 < earlier.values.size(); i += 2) {
    std::error_code unreadable;
    if (!std::filesystem::exists(folder_ / file_name(earlier.values[i]), unreadable)) continue;
    table_.values.insert(table_.values.end(), {earlier.values[i], earlier.values[i + 1]});
  }
  ranks_.broadcast(table_.values);
}

std::filesystem::path ResultSeries::write(Size step, double time, const std::vector<ResultField>& fields) {
  const auto number = static_cast<double>(step);
  std::filesystem::path path = folder_ / file_name(number);
  writer_.write(path, fields, time);
  std::vector<double>& rows = table_.values;
  if (rows.empty() || rows[rows.size() - 2] != number) rows.insert(rows.end(), {number, time});
  write_index();
  return path;
}

void ResultSeries::write_index() const {
  std::vector<std::string> files;
  for (std::size_t i = 0; ranks_.rank() == 0 && i < table_.values.size(); i += 2) {
    files.push_back(
        fmt::format(R"(  {{"name": "{}", "time": {}}})", file_name(table_.values[i]), table_.values[i + 1]));
  }
  write_file(ranks_, folder_ / "solution.vtkhdf.series",
             "{\"file-series-version\": \"1.0\", \"files\": [\n" + internal::join(files, ",\n") + "\n]}\n");
}

}  // namespace kiln
