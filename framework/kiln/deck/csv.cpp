#include "kiln/deck/csv.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/spelling.hpp"

namespace kiln::internal {
namespace {

using Columns = std::array<std::size_t, 2>;

struct Record {
  int line;
  std::vector<std::string> cells;

  std::string cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

std::string trimmed(const std::string& cell) {
  std::string text = plain_spelling(cell);
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

// Removes a cell from the front of the text. Quotes may enclose separators, line ends and doubled quotes.
std::string take_cell(std::string_view& text, char separator) {
  std::string cell;
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  while (text.starts_with('"')) {
    const std::size_t close = text.find('"', 1);
    if (close == std::string_view::npos) break;
    cell += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (text.starts_with('"')) cell += '"';
  }
  const std::size_t end = std::min(text.find_first_of(std::string{separator, '\n'}), text.size());
  cell += text.substr(0, end);
  text.remove_prefix(end);
  return cell;
}

// Without comments, which start with #.
std::vector<Record> records_of(std::string_view text, char separator) {
  std::vector<Record> records;
  for (int line = 1; !text.empty(); ++line) {
    Record record{line};
    const bool is_comment = text.starts_with("# ");
    if (is_comment) text.remove_prefix(std::min(text.find('\n'), text.size()));
    for (bool goes_on = true; goes_on;) {
      const std::string cell = take_cell(text, separator);
      line += static_cast<int>(std::ranges::count(cell, '\n'));
      record.cells.push_back(trimmed(cell));
      goes_on = text.starts_with(separator);
      if (!text.empty()) text.remove_prefix(1);
    }
    if (!is_comment) records.push_back(std::move(record));
  }
  return records;
}

// The other mark, a space or an apostrophe may set off thousands.
std::optional<double> number_in(std::string cell, char decimal) {
  const char other = decimal == '.' ? ',' : '.';
  const std::size_t start = cell.find_first_of("+-") == 0 ? 1 : 0;
  const std::size_t end = std::min(cell.find_first_not_of(std::string("0123456789 '") + other, start), cell.size());
  const std::size_t first_mark = cell.find_first_not_of("0123456789", start);
  if (first_mark < end) {
    if (first_mark == start || first_mark > start + 3 || cell[start] == '0' || (end - first_mark) % 4 != 0) return {};
    const char mark = cell[first_mark];
    for (std::size_t at = end; at > first_mark; at -= 4) {
      if (cell[at - 4] != mark) return {};
      cell.erase(at - 4, 1);
    }
  }
  if (cell.find(other) != std::string::npos || cell.ends_with(',')) return {};
  std::ranges::replace(cell, ',', '.');
  return parse_number(cell);
}

bool is_number(const std::string& cell) { return number_in(cell, '.') || number_in(cell, ','); }

bool has_two_numbers(const Record& record) { return std::ranges::count_if(record.cells, is_number) >= 2; }

class Sheet {
 public:
  Sheet(const std::string& text, std::string file) : file_(std::move(file)) {
    for (const char separator : {'\t', ';', ',', ' '}) {
      separator_ = separator;
      records_ = records_of(text, separator);
      if (std::ranges::any_of(records_, has_two_numbers)) return;
    }
    throw InputError("{}: no line has two numbers, separated by a comma, a semicolon, a tab or spaces.", file_);
  }

  std::vector<TableRow> rows(const CsvOptions& options) {
    const Columns columns = options.columns.empty() ? only_columns() : named_columns(options.columns);
    // Titles, headings and units come before the first row with a number.
    const auto has_number = [&](const Record& record) {
      return is_number(record.cell(columns[0])) || is_number(record.cell(columns[1]));
    };
    records_.erase(records_.begin(), std::ranges::find_if(records_, has_number));
    std::erase_if(records_,
                  [&](const Record& at) { return at.cell(columns[0]).empty() && at.cell(columns[1]).empty(); });
    const char decimal = options.decimal ? *options.decimal : decimal_mark(columns);
    std::vector<TableRow> found;
    found.reserve(records_.size());
    for (const Record& record : records_) {
      found.push_back({number(record, columns[0], decimal), number(record, columns[1], decimal), where(record)});
    }
    return found;
  }

 private:
  std::string where(const Record& record) const { return fmt::format("{}:{}", file_, record.line); }

  Columns only_columns() const {
    std::set<std::size_t> found;
    for (const Record& record : records_) {
      if (!has_two_numbers(record)) continue;
      for (std::size_t c = 0; c < record.cells.size(); ++c) {
        if (is_number(record.cells[c])) found.insert(c);
      }
      if (found.size() == 2) continue;
      throw InputError("{}: there are {} columns of numbers. Choose two by heading or number, as in `columns: [1, 3]`.",
                       where(record), found.size());
    }
    return {*found.begin(), *found.rbegin()};
  }

  Columns named_columns(const std::vector<std::string>& names) const {
    const Columns columns{column(names[0]), column(names[1])};
    if (columns[0] == columns[1]) throw InputError("'{}' and '{}' are the same column.", names[0], names[1]);
    return columns;
  }

  std::size_t column(const std::string& name) const {
    const auto first_row = std::ranges::find_if(records_, has_two_numbers);
    if (const std::optional<double> place = parse_number(name)) {
      const std::size_t count = first_row->cells.size();
      if (*place >= 1 && *place <= static_cast<double>(count) && *place == std::floor(*place))
        return static_cast<std::size_t>(*place) - 1;
      throw InputError("{} has columns 1 to {}, and no column {}.", file_, count, name);
    }
    std::vector<std::string> headings;
    std::set<std::size_t> found;
    for (const Record& record : std::span(records_.begin(), first_row)) {
      for (std::size_t c = 0; c < record.cells.size(); ++c) {
        if (record.cells[c] == trimmed(name)) found.insert(c);
        if (!record.cells[c].empty()) headings.push_back(record.cells[c]);
      }
    }
    if (found.size() == 1) return *found.begin();
    if (!found.empty()) throw InputError("{} has several columns '{}'. Give its number, from 1.", file_, name);
    if (headings.empty()) throw InputError("{} has no headings. Give the columns' numbers, from 1.", file_);
    throw InputError("{} has no column '{}'. {}", file_, name, suggest(name, headings));
  }

  // The first number that only one mark can explain decides for all.
  char decimal_mark(const Columns& columns) const {
    std::string doubt;
    for (const Record& record : records_) {
      for (const std::size_t column : columns) {
        const std::string cell = record.cell(column);
        const std::optional<double> with_point = number_in(cell, '.'), with_comma = number_in(cell, ',');
        if (with_point.has_value() != with_comma.has_value()) return with_point ? '.' : ',';
        // Spreadsheets separate with semicolons where the decimal mark is a comma.
        const bool is_usual = cell.find(separator_ == ';' ? '.' : ',') == std::string::npos;
        if (with_point == with_comma || is_usual || !doubt.empty()) continue;
        doubt = fmt::format("{}: '{}' may be {} or {}.", where(record), cell, *with_point, *with_comma);
      }
    }
    if (!doubt.empty()) throw InputError("{} Add `decimal: point` or `decimal: comma`.", doubt);
    return separator_ == ';' ? ',' : '.';
  }

  double number(const Record& record, std::size_t column, char decimal) const {
    const std::string cell = record.cell(column);
    if (const std::optional<double> value = number_in(cell, decimal)) return *value;
    const char* mark = !is_number(cell) ? "" : decimal == '.' ? " with a decimal point" : " with a decimal comma";
    throw InputError("{}: expected a finite number{} in column {}, but found {}.", where(record), mark, column + 1,
                     cell.empty() ? "nothing" : fmt::format("'{:.40}'", cell));
  }

  std::string file_;
  char separator_ = ',';
  std::vector<Record> records_;
};

}  // namespace

std::vector<TableRow> csv_rows(const std::string& bytes, const std::string& file, const CsvOptions& options) {
  const std::string text = as_utf8(bytes, file);
  if (text.starts_with("PK\x03\x04") || text.find('\0') != std::string::npos) {
    throw InputError("{}: this is not text. Save the sheet as CSV.", file);
  }
  return Sheet(text, file).rows(options);
}

}  // namespace kiln::internal
