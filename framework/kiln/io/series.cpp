#include "kiln/io/series.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <set>

#include "kiln/io/files.hpp"

namespace kiln {

namespace {

constexpr const char* index_name = "solution.vtkhdf.series";

// Writing the index anew for each file would take bytes in the square of their number. So a long one ends in blanks,
// which later entries replace. Each lies within one sector of the disk, so that it is written whole or not at all.
constexpr std::size_t short_index = 4096, sector = 512;

}  // namespace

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
  for (std::size_t row = 0; ranks_.rank() == 0 && 2 * row < table_.values.size(); ++row) list(row);
}

std::filesystem::path ResultSeries::path(Size step) const {
  return folder_ / fmt::format("solution_{:06}.vtkhdf", step);
}

void ResultSeries::list(std::size_t row) {
  if (row == 0) text_ = R"({"file-series-version": "1.0", "files": [)";
  const std::string name = path(static_cast<Size>(table_.values[2 * row])).filename();
  const nlohmann::ordered_json file{{"name", name}, {"time", table_.values[2 * row + 1]}};
  const std::string entry = (row == 0 ? "\n " : ",\n ") + file.dump();
  if (const std::size_t room = sector - text_.size() % sector; entry.size() > room) text_.append(room, ' ');
  text_ += entry;
}

void ResultSeries::add(Size step, double time) {
  std::vector<double>& rows = table_.values;
  const bool is_new = rows.empty() || rows.back() != time;
  if (is_new) rows.insert(rows.end(), {static_cast<double>(step), time});
  ranks_.agree([&] {
    if (ranks_.rank() != 0) return;
    const std::size_t listed = text_.size();
    if (is_new) list(rows.size() / 2 - 1);
    const std::string_view ending = "\n]}\n";
    const std::size_t blanks = text_.size() > short_index ? std::bit_ceil(text_.size()) - text_.size() : 0;
    const std::size_t bytes = text_.size() + blanks + ending.size();
    const std::filesystem::path index = folder_ / index_name;
    if (std::error_code gone; bytes == file_bytes_ && std::filesystem::file_size(index, gone) == bytes) {
      const internal::FileParts file(index, index, false);
      file.write(static_cast<Size>(listed), std::string_view(text_).substr(listed));
      return file.flush();
    }
    internal::DraftFile file(index);
    file.append(text_ + std::string(blanks, ' ').append(ending));
    file.publish();
    file_bytes_ = bytes;
  });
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
