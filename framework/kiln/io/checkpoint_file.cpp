#include "kiln/io/checkpoint_file.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "kiln/core/version.hpp"
#include "kiln/io/hdf5/hdf5.hpp"

namespace kiln::internal {
namespace {

constexpr const char* header = "Checkpoint";

// The exclusive or of the rows' hashes, each seeded by its number, is the same on any number of ranks. Collective.
Size checksum(const Communicator& ranks, const SlabValues& table) {
  Size sum = 0;
  for (Size row = 0; row < table.slab.rows; ++row) {
    const double* values = &table.values[row * table.width];
    sum ^= static_cast<Size>(XXH3_64bits_withSeed(values, table.width * sizeof(double), table.slab.first + row));
  }
  ranks.reduce(std::span(&sum, 1), MPI_BXOR);
  return sum;
}

Size checksum(const std::string& text) { return static_cast<Size>(XXH3_64bits(text.data(), text.size())); }

SlabValues slab_of(const Communicator& ranks, const Table& table) {
  const int width = static_cast<int>(table.names.size());
  const Slab slab = Slab::of(ranks, std::ssize(table.values) / width);
  const auto first = table.values.begin() + slab.first * width;
  return {slab, width, {first, first + slab.rows * width}};
}

// As Communicator::agree, but damage keeps its type, and any other failure on any rank comes before it.
template <class Work>
void read_on_all(const Communicator& ranks, const Work& work) {
  std::string damage;
  ranks.agree([&] {
    try {
      work();
    } catch (const DamagedFile& error) {
      damage = error.what();
    }
  });
  const int first = ranks.min(damage.empty() ? ranks.size() : ranks.rank());
  if (first == ranks.size()) return;
  ranks.broadcast(damage, first);
  throw DamagedFile(damage);
}

std::vector<std::string> column_names(const Hdf5Reader& file, const std::string& group, Size count) {
  std::vector<std::string> names(count);
  for (Size column = 0; column < count; ++column) names[column] = file.text(group, fmt::format("column {}", column));
  return names;
}

SlabValues read_table(const Communicator& ranks, const Hdf5Reader& file, const std::string& group) {
  SlabValues table;
  Size expected = 0;
  read_on_all(ranks, [&] {
    const Hdf5Reader::TableSize shape = file.shape(group + "/values");
    table = {Slab::of(ranks, shape.rows), shape.width};
    table.values = file.read(group + "/values", table.slab);
    expected = file.integer(group, "checksum");
  });
  if (ranks.any(checksum(ranks, table) != expected)) throw DamagedFile("The checksum of '{}' is wrong.", group);
  return table;
}

CheckpointFile read_once(const Communicator& ranks, const std::filesystem::path& path) {
  CheckpointFile contents;
  RunState& run = contents.run;
  std::optional<Hdf5Reader> opened;
  read_on_all(ranks, [&] {
    const Hdf5Reader& file = opened.emplace(path);
    if (!file.has(header)) throw DamagedFile("It holds something else.");
    if (const Size format = file.integer(header, "format"); format > Checkpoints::format) {
      throw InputError("'{}' has format {}, which needs a newer Kiln.", path.string(), format);
    }
    run = {file.integer(header, "step"), file.real(header, "time"), file.text(header, "deck")};
    if (checksum(run.deck) != file.integer(header, "deck_checksum")) {
      throw DamagedFile("The checksum of the deck is wrong.");
    }
    contents.degree = file.integer(header, "degree");
    contents.elements = file.integer(header, "elements");
    contents.mesh = file.integer(header, "mesh");
    for (const std::string& name : file.members("Fields")) contents.fields[name] = {};
    if (file.has("Extras")) {
      for (const std::string& name : file.members("Extras")) contents.extras[name] = {};
    }
    if (file.has("Points")) {
      for (const std::string& name : file.members("Points")) contents.points[name] = {};
    }
    for (const std::string& name : file.has("Journals") ? file.members("Journals") : std::vector<std::string>{}) {
      const std::string group = "Journals/" + name;
      contents.journals[name] = {file.integer(group, "offset"), file.integer(group, "bytes"),
                                 file.integer(group, "checksum"),
                                 column_names(file, group, file.integer(group, "columns"))};
    }
    if (!file.has("Tables")) return;
    for (const std::string& name : file.members("Tables")) {
      run.tables[name].names = column_names(file, "Tables/" + name, file.shape("Tables/" + name + "/values").width);
    }
  });
  const Hdf5Reader& file = opened.value();
  for (auto& [name, field] : contents.fields) field = read_table(ranks, file, "Fields/" + name);
  for (auto& [name, field] : contents.extras) field = read_table(ranks, file, "Extras/" + name);
  for (auto& [name, rows] : contents.points) rows = read_table(ranks, file, "Points/" + name);
  for (auto& [name, table] : run.tables) {
    table.values = ranks.all_gather(read_table(ranks, file, "Tables/" + name).values);
  }
  return contents;
}

}  // namespace

void write_checkpoint(const Communicator& ranks, const std::filesystem::path& path, const CheckpointFile& contents) {
  const RunState& run = contents.run;
  std::vector<Hdf5Attribute> attributes{
      {header, "format", Checkpoints::format},
      {header, "version", version()},
      {header, "step", run.step},
      {header, "time", run.time},
      {header, "deck", run.deck},
      {header, "deck_checksum", checksum(run.deck)},
      {header, "degree", contents.degree},
      {header, "elements", contents.elements},
      {header, "mesh", contents.mesh},
  };
  std::vector<Hdf5Table> tables;
  const auto add = [&](const std::string& group, const SlabValues& table) {
    attributes.push_back({group, "checksum", checksum(ranks, table)});
    tables.push_back({group + "/values", table.slab, table.width, table.values});
  };
  for (const auto& [name, field] : contents.fields) add("Fields/" + name, field);
  for (const auto& [name, field] : contents.extras) add("Extras/" + name, field);
  for (const auto& [name, rows] : contents.points) add("Points/" + name, rows);
  const auto add_names = [&](const std::string& group, const std::vector<std::string>& names) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      attributes.push_back({group, fmt::format("column {}", column), names[column]});
    }
  };
  std::map<std::string, SlabValues> slabs;
  for (const auto& [name, table] : run.tables) {
    if (table.names.empty() || contents.journals.contains(name)) continue;
    add("Tables/" + name, slabs[name] = slab_of(ranks, table));
    add_names("Tables/" + name, table.names);
  }
  for (const auto& [name, entry] : contents.journals) {
    const std::string group = "Journals/" + name;
    attributes.insert(attributes.end(), {{group, "offset", entry.offset},
                                         {group, "bytes", entry.bytes},
                                         {group, "checksum", entry.checksum},
                                         {group, "columns", Size{std::ssize(entry.names)}}});
    add_names(group, entry.names);
  }
  // A file system may lose a write without a word.
  write_hdf5(ranks, path, attributes, tables, [&](const std::filesystem::path& draft) {
    try {
      read_once(ranks, draft);
    } catch (const Error& error) {
      throw Error("Cannot write '{}': it does not read back. {}", path.string(), error.what());
    }
  });
}

CheckpointFile read_checkpoint(const Communicator& ranks, const std::filesystem::path& path) {
  for (int reading = 1;; ++reading) {
    try {
      return read_once(ranks, path);
    } catch (const DamagedFile& error) {
      // A file server in trouble may give too few bytes without an error, so one reading proves nothing.
      if (reading == 2) throw DamagedFile("'{}' is not a sound checkpoint. {}", path.string(), error.what());
    }
  }
}

}  // namespace kiln::internal
