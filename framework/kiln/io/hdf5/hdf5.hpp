// The little of HDF5 that Kiln uses: attributes, and tables of numbers. Its headers stay behind this one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/slabs.hpp"

namespace kiln::internal {

struct Hdf5Attribute {
  std::string group, name;
  std::variant<std::string, Size, double, std::vector<Size>> value;
};

struct Hdf5Table {
  std::string path;
  Slab slab;
  int width;  ///< A table of width 1 has one dimension.
  std::variant<std::span<const double>, std::span<const Size>, std::span<const std::uint8_t>> values;
};

/// A file that is written in stages, under a temporary name. It is removed unless it is published.
class Hdf5Draft {
 public:
  /// One rank's slab of a table, and its place in the file.
  struct Block {
    Size offset;
    std::string_view bytes;
  };

  /// Collective.
  Hdf5Draft(Communicator ranks, std::filesystem::path target);

  const std::filesystem::path& target() const { return target_; }

  /// Makes room for the tables, whose values are not read yet, and returns a block for each. Earlier blocks must be
  /// written and flushed on all ranks. Collective.
  std::vector<Block> add(const std::vector<Hdf5Attribute>& attributes, const std::vector<Hdf5Table>& tables);

  // These two call neither MPI nor HDF5, so another thread may run them.
  void write(const Block& block) const { parts_.value().write(block.offset, block.bytes); }
  void flush() const { parts_.value().flush(); }

  /// Once all ranks have flushed. Collective.
  void publish();

 private:
  Communicator ranks_;
  std::filesystem::path target_;
  std::optional<DraftFile> file_;  ///< On rank 0.
  std::optional<FileParts> parts_;
};

/// Writes a whole file, or leaves what stood at the path and throws on every rank. All ranks give the same attributes
/// and tables, each with its own slab. Groups are made as needed. `check` gets the finished draft, and may throw on
/// every rank to withhold it. Collective.
void write_hdf5(const Communicator& ranks, const std::filesystem::path& path,
                const std::vector<Hdf5Attribute>& attributes, const std::vector<Hdf5Table>& tables,
                const std::function<void(const std::filesystem::path& draft)>& check = {});

/// The system gave a file's bytes, and they are not what they should be.
class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

/// Not collective, so that a damaged file cannot leave ranks waiting for each other. A path without a readable file is
/// an InputError, wrong contents are a DamagedFile, and a failed system call is an Error.
class Hdf5Reader {
 public:
  struct TableSize {
    GlobalIndex rows;
    int width;
    bool operator==(const TableSize&) const = default;
  };

  explicit Hdf5Reader(const std::filesystem::path& path);

  /// The groups that lead to it must exist.
  bool has(const std::string& path) const;
  /// In alphabetical order.
  std::vector<std::string> members(const std::string& group) const;

  std::string text(const std::string& group, const std::string& name) const;
  Size integer(const std::string& group, const std::string& name) const;
  double real(const std::string& group, const std::string& name) const;

  TableSize shape(const std::string& table) const;
  /// [slab row][width]
  std::vector<double> read(const std::string& table, const Slab& slab) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kiln::internal
