#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kiln/core/background.hpp"
#include "kiln/jit/cache.hpp"
#include "kiln/jit/compilers/compiler.hpp"
#include "kiln/jit/jit.hpp"

namespace kiln::internal {

/// A source, ready for one compiler.
struct Compilation {
  Unit unit;
  const Compiler* compiler;
  std::string tools;
  Digest key;
};

/// A binary that one rank has compiled or read from the cache, to be sent to the others.
struct Artifact {
  std::string entry;  ///< The bytes of its cache entry.
  bool compiled = false;
  std::string cache_failure;
};

/// Gets the binaries of compilations from memory, the cache or their compiler, and spreads that work over ranks and
/// threads.
class Builder {
 public:
  Builder(Log log, const JitOptions& options);

  /// Where the compiler's programs are missing, it stands for what they last put into the cache.
  Compilation prepare(const Source& source, const Compiler& compiler);
  /// Collective. Each distinct key is built by one of the ranks that want it. Afterwards all compilations have a
  /// binary.
  void build(const Communicator& ranks, std::span<const Compilation> compilations);
  /// Begins on spare cores what a later `build` may ask for. A failure shows only then.
  void start(Compilation compilation);
  const Binary& binary(const Compilation& compilation) const { return binaries_.at(compilation.key); }

  /// Collective. Gives all ranks the entry that the rank `owner` holds, and counts it as compiled or cached.
  std::string broadcast(const Communicator& ranks, Artifact artifact, int owner);

  const Cache& cache() const { return cache_; }
  Jit::Counts counts() const { return counts_; }
  void reset_counts() { counts_ = {}; }
  /// Warns of the first failure to write to the cache. An empty text is no failure.
  void report_cache_failure(const std::string& failure);

 private:
  Artifact fetch_or_compile(const Compilation& compilation) const;
  std::map<Digest, Artifact> fetch_in_parallel(const std::vector<const Compilation*>& compilations) const;

  Log log_;
  Cache cache_;
  std::string dump_folder_;
  std::map<Digest, Binary> binaries_;
  std::map<Digest, std::optional<std::string>> noted_tools_;
  Jit::Counts counts_;
  bool warned_ = false;
  std::map<Digest, std::shared_future<Artifact>> started_;
  Background background_;
};

}  // namespace kiln::internal
