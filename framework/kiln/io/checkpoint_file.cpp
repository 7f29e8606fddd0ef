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

SlabValues read_table(const Communicator& ranks, const Hdf5Reader& file, const std::string& group) {
  SlabValues table;
  Size expected = 0;
  ranks.agree([&] {
    const Hdf5Reader::TableSize shape = file.shape(group + "/values");
    table = {Slab::of(ranks, shape.rows), shape.width};
    table.values = file.read(group + "/values", table.slab);
    expected = file.integer(group, "checksum");
  });
  if (ranks.any(checksum(ranks, table) != expected)) throw InputError("The checksum of '{}' is wrong.", group);
  return table;
}

CheckpointFile read_contents(const Communicator& ranks, const Hdf5Reader& file) {
  CheckpointFile contents;
  RunState& run = contents.run;
  ranks.agree([&] {
    run = {file.integer(header, "step"), file.real(header, "time"), file.text(header, "deck")};
    if (checksum(run.deck) != file.integer(header, "deck_checksum")) {
      throw InputError("The checksum of the deck is wrong.");
    }
    contents.degree = file.integer(header, "degree");
    contents.elements = file.integer(header, "elements");
    contents.mesh = file.integer(header, "mesh");
    for (const std::string& name : file.members("Fields")) contents.fields[name] = {};
    if (file.has("Extras")) {
      for (const std::string& name : file.members("Extras")) contents.extras[name] = {};
    }
    if (!file.has("Tables")) return;
    for (const std::string& name : file.members("Tables")) {
      for (int column = 0; column < file.shape("Tables/" + name + "/values").width; ++column) {
        run.tables[name].names.push_back(file.text("Tables/" + name, fmt::format("column {}", column)));
      }
    }
  });
  for (auto& [name, field] : contents.fields) field = read_table(ranks, file, "Fields/" + name);
  for (auto& [name, field] : contents.extras) field = read_table(ranks, file, "Extras/" + name);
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
  std::map<std::string, SlabValues> slabs;
  for (const auto& [name, table] : run.tables) {
    if (table.names.empty()) continue;
    add("Tables/" + name, slabs[name] = slab_of(ranks, table));
    for (std::size_t column = 0; column < table.names.size(); ++column) {
      attributes.push_back({"Tables/" + name, fmt::format("column {}", column), table.names[column]});
    }
  }
  write_hdf5(ranks, path, attributes, tables);
}

CheckpointFile read_checkpoint(const Communicator& ranks, const std::filesystem::path& path) {
  Size format = 0;
  try {
    std::optional<Hdf5Reader> file;
    ranks.agree([&] {
      if (!file.emplace(path).has(header)) throw InputError("It holds something else.");
      format = file->integer(header, "format");
    });
    if (format <= Checkpoints::format) return read_contents(ranks, *file);
  } catch (const InputError& error) {
    throw DamagedCheckpoint("'{}' is not a sound checkpoint. {}", path.string(), error.what());
  }
  throw InputError("'{}' has format {}, which needs a newer Kiln.", path.string(), format);
}

}  // namespace kiln::internal
