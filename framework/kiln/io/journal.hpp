// A table that grows with every step would make each checkpoint longer than the last. So its rows go once into a
// journal beside the checkpoints, checkpoint_NAME.rows, whose bytes are never changed: older checkpoints stay valid.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kiln/io/history.hpp"

namespace kiln::internal {

/// Where a table's values stand in its journal.
struct JournalEntry {
  Size offset = 0, bytes = 0, checksum = 0;
  std::vector<std::string> names;
};

std::filesystem::path journal_path(const std::filesystem::path& folder, const std::string& table);
bool is_journal(const std::filesystem::path& file);

/// Writes only the new rows if the table goes on from `last`, which this process wrote last, and else all. Collective.
JournalEntry write_journal(const Communicator& ranks, const std::filesystem::path& path, const Table& table,
                           const std::optional<JournalEntry>& last);

/// Nothing if the journal is missing or does not hold these values. Collective.
std::optional<Table> read_journal(const Communicator& ranks, const std::filesystem::path& path,
                                  const JournalEntry& entry);

}  // namespace kiln::internal
