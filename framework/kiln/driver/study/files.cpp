#include "kiln/driver/study/files.hpp"

#include <algorithm>
#include <sstream>

#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/history.hpp"

namespace kiln::internal {
namespace {

constexpr const char* plot_script =
#include "plot_script.inc"
    ;

std::string text_of(const Json& value) { return value.dump(1, ' ', false, Json::error_handler_t::replace) + "\n"; }

constexpr const char* journal_name = "study.journal";

// Empty if there is no such file.
std::string shared_text(const Communicator& ranks, const std::filesystem::path& file) {
  std::string text;
  ranks.agree([&] {
    if (ranks.rank() == 0) text = read_if_present(file).value_or("");
  });
  ranks.broadcast(text);
  return text;
}

// Each row's columns keep their order, though rows may lack some.
std::vector<std::string> columns_of(const Json& rows) {
  std::vector<std::string> columns;
  for (const Json& row : rows) {
    auto next = columns.begin();
    for (const auto& cell : row.items()) {
      const auto known = std::ranges::find(columns, cell.key());
      next = (known == columns.end() ? columns.insert(next, cell.key()) : known) + 1;
    }
  }
  return columns;
}

std::string csv_line(const std::vector<Json>& cells) {
  std::vector<std::string> texts(cells.size());
  std::ranges::transform(cells, texts.begin(), [](const Json& cell) {
    return cell.is_string() ? csv_text(cell) : cell.is_null() ? "" : cell.dump();
  });
  return join(texts, ",") + "\n";
}

// Rows from several machines can be put together, since each names its own.
std::string csv_of(const Json& study) {
  Json rows = study["cases"];
  for (Json& row : rows) row.update(study["machine"]);
  const std::vector<std::string> columns = columns_of(rows);
  std::string text = csv_line({columns.begin(), columns.end()});
  std::vector<Json> cells(columns.size());
  for (Json& row : rows) {
    std::ranges::transform(columns, cells.begin(), [&](const std::string& column) { return row[column]; });
    text += csv_line(cells);
  }
  return text;
}

}  // namespace

Json from_rank_0(const Communicator& ranks, const Json& value) {
  std::string text = text_of(value);
  ranks.broadcast(text);
  return Json::parse(text);
}

Json read_study(const Communicator& ranks, const std::filesystem::path& file) {
  Json study = Json::parse(shared_text(ranks, file), nullptr, false);
  const bool is_study = study.is_object() && study["format"] == 1 && study["machine"].is_object() &&
                        study["cases"].is_array() && std::ranges::all_of(study["cases"], &Json::is_object);
  return is_study ? study : Json();
}

void write_study(const Communicator& ranks, const std::filesystem::path& folder, const Json& study) {
  write_file(ranks, folder / "study.csv", ranks.rank() == 0 ? csv_of(study) : "");
  write_file(ranks, folder / "study.json", ranks.rank() == 0 ? text_of(study) : "");
}

void append_to_journal(const Communicator& ranks, const std::filesystem::path& folder, const Json& row) {
  ranks.agree([&] {
    if (ranks.rank() == 0)
      append_to(folder / journal_name, row.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n");
  });
}

void replay_journal(const Communicator& ranks, const std::filesystem::path& folder, Json& rows) {
  std::istringstream lines(shared_text(ranks, folder / journal_name));
  for (std::string line; std::getline(lines, line);) {
    // A kill may have cut the last line short.
    Json row = Json::parse(line, nullptr, false);
    if (!row.is_object() || !row["case"].is_number_unsigned()) continue;
    if (const std::size_t index = row["case"].get<std::size_t>() - 1; index < rows.size()) rows[index] = row;
  }
}

void remove_journal(const Communicator& ranks, const std::filesystem::path& folder) {
  ranks.agree([&] {
    if (ranks.rank() == 0) std::filesystem::remove(folder / journal_name);
  });
}

void draw_plots(const Communicator& ranks, const std::filesystem::path& folder, const Log& log) {
  const std::filesystem::path script = folder / "plot.py";
  write_file(ranks, script, plot_script);
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    std::string trouble = "python3 was not found.\n";
    for (const char* name : {"python3", "/usr/bin/python3"}) {
      const std::optional<Program> python = Program::find({name});
      if (!python) continue;
      const auto [succeeded, output] = python->run({std::filesystem::absolute(script)}, {});
      if (succeeded) return output.empty() ? void() : log.progress("{}", output.substr(0, output.size() - 1));
      trouble = output;
    }
    log.warning("No plots were drawn: {}Run '{}' with a Python that has Matplotlib.", trouble, script.string());
  });
}

}  // namespace kiln::internal
