#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kiln/core/system.hpp"
#include "kiln/jit/builder.hpp"

namespace kiln::internal {

/// A `no_std` Cargo crate, built with all that it depends on into one piece of code.
class RustCrate {
 public:
  enum class Target { host, gpu };

  /// The path is the crate's folder or its Cargo.toml.
  explicit RustCrate(const std::filesystem::path& path);

  /// An object file or PTX. The cache remembers which files the last build read, and their contents make the key.
  /// Rust need not be installed if the cache has the code.
  Artifact build(Target target, const Cache& cache) const;

 private:
  std::vector<std::string> settings(Target target) const;
  std::string triple(Target target) const;
  [[noreturn]] void reject(Target target, const std::string& messages) const;

  std::filesystem::path folder_;
  std::optional<Program> cargo_;
  std::string version_;  ///< What `rustc -vV` says in the crate's folder. Empty without rustc.
};

}  // namespace kiln::internal
