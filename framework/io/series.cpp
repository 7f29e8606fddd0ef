#include "kiln/io/series.hpp"

#include <fmt/core.h>

#include "kiln/core/text.hpp"
#include "kiln/io/files.hpp"

namespace kiln {

ResultSeries::ResultSeries(Communicator ranks, std::filesystem::path folder, const Table& earlier)
    : ranks_(std::move(ranks)), folder_(std::move(folder)) {
  // A run that resumes in another folder does not have the earlier files.
  for (std::size_t i = 0; ranks_.rank() == 0 && i + 1 < earlier.values.size(); i += 2) {
    std::error_code unreadable;
    if (!std::filesystem::exists(path(static_cast<Size>(earlier.values[i])), unreadable)) continue;
    table_.values.insert(table_.values.end(), {earlier.values[i], earlier.values[i + 1]});
  }
  ranks_.broadcast(table_.values);
}

std::filesystem::path ResultSeries::path(Size step) const {
  return folder_ / fmt::format("solution_{:06}.vtkhdf", step);
}

void ResultSeries::add(Size step, double time) {
  std::vector<double>& rows = table_.values;
  if (rows.empty() || rows.back() != time) rows.insert(rows.end(), {static_cast<double>(step), time});
  std::vector<std::string> files;
  for (std::size_t i = 0; ranks_.rank() == 0 && i < rows.size(); i += 2) {
    const std::string name = path(static_cast<Size>(rows[i])).filename();
    files.push_back(fmt::format(R"(  {{"name": "{}", "time": {}}})", name, rows[i + 1]));
  }
  write_file(ranks_, folder_ / "solution.vtkhdf.series",
             "{\"file-series-version\": \"1.0\", \"files\": [\n" + internal::join(files, ",\n") + "\n]}\n");
}

}  // namespace kiln
