#include "kiln/deck/tables.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/deck/csv.hpp"
#include "kiln/deck/operations.hpp"
#include "kiln/deck/parser.hpp"
#include "kiln/deck/spelling.hpp"
#include "kiln/kernel/attached.hpp"

namespace kiln::internal {
namespace {

constexpr Size max_table_bytes = Size{16} << 20;

std::vector<TableRow> inline_rows(const Scope& scope, const DeckValue& table) {
  std::vector<TableRow> rows;
  for (const DeckValue& row : table.items()) {
    if (!row.is_list()) table.fail("expected rows such as [[20, 54], [800, 27]], or {{file: NAME.csv}}.");
    const std::vector<double> pair = scope.numbers(row, 2);
    rows.push_back({pair[0], pair[1], fmt::format("row {}", rows.size() + 1)});
  }
  return rows;
}

std::vector<TableRow> file_rows(const Communicator& ranks, const DeckValue& table) {
  table.only({"file", "columns", "decimal"});
  CsvOptions options;
  if (table["columns"]) {
    for (const DeckValue& column : table["columns"].items(2)) options.columns.push_back(column.text());
  }
  if (table["decimal"]) options.decimal = table["decimal"].choice({"point", "comma"}) == "point" ? '.' : ',';
  const std::filesystem::path file = table["file"].path();
  return table.blame([&] { return csv_rows(read_bytes(ranks, file, "table", max_table_bytes), file, options); });
}

}  // namespace

LookupTable::LookupTable(std::vector<TableRow> rows) {
  if (rows.size() < 2) throw InputError("a table needs at least 2 rows, but this has {}.", rows.size());
  const bool falls = rows.back().argument < rows.front().argument;
  for (std::size_t r = 1; r < rows.size(); ++r) {
    const double before = rows[r - 1].argument, now = rows[r].argument;
    if (now == before) {
      throw InputError("{}: the argument {} is repeated. For a jump, give two that are close.", rows[r].where, now);
    }
    if ((now < before) != falls) {
      throw InputError("{}: the arguments must all rise or all fall, but {} follows {}.", rows[r].where, now, before);
    }
  }
  if (falls) std::ranges::reverse(rows);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const std::size_t end = std::min(r + 1, rows.size() - 1);
    const double slope = (rows[end].value - rows[end - 1].value) / (rows[end].argument - rows[end - 1].argument);
    if (!std::isfinite(slope)) throw InputError("{}: the slope is too steep for double precision.", rows[end].where);
    numbers_.insert(numbers_.end(), {rows[r].argument, rows[r].value, slope});
  }
}

double LookupTable::operator()(double argument) const {
  return kernel::look_up(numbers_.data(), rows(), argument).value;
}

Size LookupTable::rows() const { return std::ssize(numbers_) / kernel::table_width; }

Scope with_tables(Scope scope, const Communicator& ranks, const DeckValue& tables) {
  for (const DeckValue& table : tables.entries()) {
    require_name(table, "a table's");
    if (find_operation(table.key()) != nullptr) {
      table.fail("'{}' is already a function. Give the table another name.", table.key());
    }
    const std::vector<TableRow> rows = table.is_map() ? file_rows(ranks, table) : inline_rows(scope, table);
    scope.tables[table.key()] = table.blame([&] { return std::make_shared<const LookupTable>(rows); });
  }
  return scope;
}

}  // namespace kiln::internal
