#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/operator/qfunction.hpp"

namespace kiln {

struct QFunction::State {
  Runtime runtime;
  std::string name;
  Source declaration;  ///< Makes the user's struct the type KilnUserFunction.
  kernel::Promises promises;
  Context context;
  std::optional<Size> tables_offset;  ///< In the context's memory, if anything is attached.
  internal::Attachments attached;
  /// A function that is made of another wraps this type in a template, and remembers the user's own.
  std::string type = "KilnPlainFunction";
  std::shared_ptr<const State> origin;
};

}  // namespace kiln
