// The layout of one checkpoint.
#pragma once

#include <map>

#include "kiln/io/checkpoint.hpp"
#include "kiln/io/journal.hpp"
#include "kiln/io/slabs.hpp"

namespace kiln::internal {

struct CheckpointFile {
  RunState run;
  Size elements = 0, degree = 0;
  Size mesh = 0;  ///< Its fingerprint.
  std::map<std::string, SlabValues> fields, extras;
  std::map<std::string, SlabValues> points;      ///< At most one, by its layout, with a row for each element.
  std::map<std::string, JournalEntry> journals;  ///< The tables that are not in the file itself.
};

/// The file gets its name only once it has been read back and found sound. Collective.
void write_checkpoint(const Communicator& ranks, const std::filesystem::path& path, const CheckpointFile& contents);
/// Throws DamagedFile only if the system reported no error on any rank, and two readings both found damage. Collective.
CheckpointFile read_checkpoint(const Communicator& ranks, const std::filesystem::path& path);

}  // namespace kiln::internal
