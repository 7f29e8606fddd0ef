#include "kiln/io/series.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "kiln/io/files.hpp"

namespace kiln {

constexpr const char* index_name = "solution.vtkhdf.series";

ResultSeries::ResultSeries(Communicator ranks, std::filesystem::path folder, const Table& earlier)
    : ranks_(std::move(ranks)), folder_(std::move(folder)) {
  // A run that resumes in another folder does not have the earlier files.
  ranks_.agree([&] {
    for (std::size_t i = 0; ranks_.rank() == 0 && i + 1 < earlier.values.size(); i += 2) {
      if (!std::filesystem::exists(path(static_cast<Size>(earlier.values[i])))) continue;
      table_.values.insert(table_.values.end(), {earlier.values[i], earlier.values[i + 1]});
    }
  });
  ranks_.broadcast(table_.values);
}

std::filesystem::path ResultSeries::path(Size step) const {
  return folder_ / fmt::format("solution_{:06}.vtkhdf", step);
}

void ResultSeries::add(Size step, double time) {
  std::vector<double>& rows = table_.values;
  if (rows.empty() || rows.back() != time) rows.insert(rows.end(), {static_cast<double>(step), time});
  nlohmann::ordered_json files = nlohmann::ordered_json::array();
  for (std::size_t i = 0; ranks_.rank() == 0 && i < rows.size(); i += 2) {
    const std::string name = path(static_cast<Size>(rows[i])).filename();
    files.push_back({{"name", name}, {"time", rows[i + 1]}});
  }
  const nlohmann::ordered_json index{{"file-series-version", "1.0"}, {"files", files}};
  write_file(ranks_, folder_ / index_name, index.dump(1) + "\n");
}

std::vector<std::filesystem::path> ResultSeries::strays() const {
  std::set<Size> steps;
  for (std::size_t i = 0; i < table_.values.size(); i += 2) steps.insert(static_cast<Size>(table_.values[i]));
  std::vector<std::filesystem::path> files;
  std::error_code no_folder;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder_, no_folder)) {
    const Size step = internal::step_in_name(file);
    const bool is_stray_index = file.filename() == index_name && steps.empty();
    if (is_stray_index || (file == path(step) && !steps.contains(step))) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace kiln
