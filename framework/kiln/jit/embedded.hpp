#pragma once

namespace kiln::internal {

struct EmbeddedFile {
  const char* name;  ///< Such as "kiln/kernel/entry.hpp".
  const char* text;
};

/// The headers that kernels may include. The last entry has no name.
extern const EmbeddedFile embedded_files[];

}  // namespace kiln::internal
