#include "kiln/io/history.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/io/files.hpp"

namespace kiln {
namespace {

std::string csv_rows(std::span<const double> values, std::size_t columns) {
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += fmt::format("{}{}", values[i], (i + 1) % columns == 0 ? '\n' : ',');
  }
  return text;
}

}  // namespace

Table Table::with_columns(const std::vector<std::string>& wanted) const {
  const std::size_t rows = names.empty() ? 0 : values.size() / names.size();
  Table result{wanted, std::vector<double>(rows * wanted.size(), NAN)};
  for (std::size_t to = 0; to < wanted.size(); ++to) {
    const std::size_t from = std::ranges::find(names, wanted[to]) - names.begin();
    if (from == names.size()) continue;
    for (std::size_t row = 0; row < rows; ++row) {
      result.values[row * wanted.size() + to] = values[row * names.size() + from];
    }
  }
  return result;
}

History::History(Communicator ranks, const std::filesystem::path& path, Table start)
    : ranks_(std::move(ranks)), table_(std::move(start)) {
  ranks_.agree([&] {
    if (ranks_.rank() != 0) return;
    file_ = std::make_shared<internal::DraftFile>(path);
    std::vector<std::string> header(table_.names.size());
    std::ranges::transform(table_.names, header.begin(), internal::csv_text);
    file_->append(internal::join(header, ",") + "\n" + csv_rows(table_.values, header.size()));
    file_->publish();
  });
}

void History::append(const std::vector<double>& row) {
  ranks_.agree([&] {
    if (row.size() != table_.names.size()) {
      throw InputError("The history has {} columns, but a row has {} values.", table_.names.size(), row.size());
    }
    if (file_) file_->append(csv_rows(row, row.size()));
  });
  table_.values.insert(table_.values.end(), row.begin(), row.end());
}

std::string internal::csv_text(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" + text : text;
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace kiln
