#include "kiln/io/journal.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "kiln/io/files.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

Size checksum(std::string_view bytes) { return static_cast<Size>(XXH3_64bits(bytes.data(), bytes.size())); }

}  // namespace

fs::path journal_path(const fs::path& folder, const std::string& table) {
  return folder / ("checkpoint_" + table + ".rows");
}

bool is_journal(const fs::path& file) {
  return file.filename().string().starts_with("checkpoint_") && file.extension() == ".rows";
}

JournalEntry write_journal(const Communicator& ranks, const fs::path& path, const Table& table,
                           const std::optional<JournalEntry>& last) {
  const std::string_view bytes(reinterpret_cast<const char*>(table.values.data()),
                               table.values.size() * sizeof(double));
  Size offset = 0;
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    const bool goes_on = last && checksum(bytes.substr(0, last->bytes)) == last->checksum && fs::exists(path) &&
                         static_cast<Size>(fs::file_size(path)) == last->offset + last->bytes;
    const Size written = goes_on ? last->bytes : 0;
    offset = append_to(path, bytes.substr(written)) - written;
  });
  return {ranks.max(offset), std::ssize(bytes), checksum(bytes), table.names};
}

std::optional<Table> read_journal(const Communicator& ranks, const fs::path& path, const JournalEntry& entry) {
  Table table{entry.names, {}};
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    const std::string all = read_if_present(path).value_or("");
    if (entry.offset < 0 || entry.offset > std::ssize(all)) return;
    const std::string_view bytes = std::string_view(all).substr(entry.offset, entry.bytes);
    if (bytes.size() < sizeof(double) || checksum(bytes) != entry.checksum) return;
    table.values.resize(bytes.size() / sizeof(double));
    std::memcpy(table.values.data(), bytes.data(), table.values.size() * sizeof(double));
  });
  ranks.broadcast(table.values);
  return table.values.empty() ? std::nullopt : std::optional(std::move(table));
}

}  // namespace kiln::internal
