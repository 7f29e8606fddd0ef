// The layout of one checkpoint.
#pragma once

#include <map>

#include "kiln/io/checkpoint.hpp"
#include "kiln/io/slabs.hpp"

namespace kiln::internal {

struct CheckpointFile {
  RunState run;
  Size elements = 0, degree = 0;
  Size mesh = 0;  ///< Its fingerprint.
  std::map<std::string, SlabValues> fields, extras;
};

/// A file that cannot be read, or fails a checksum.
class DamagedCheckpoint : public InputError {
 public:
  using InputError::InputError;
};

/// Collective.
void write_checkpoint(const Communicator& ranks, const std::filesystem::path& path, const CheckpointFile& contents);
/// Collective.
CheckpointFile read_checkpoint(const Communicator& ranks, const std::filesystem::path& path);

}  // namespace kiln::internal
