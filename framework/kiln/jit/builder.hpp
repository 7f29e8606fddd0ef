#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kiln/jit/cache.hpp"
#include "kiln/jit/compilers/compiler.hpp"
#include "kiln/jit/jit.hpp"

namespace kiln::internal {

/// A source, ready for one compiler.
struct Job {
  Job(const Source& source, const Compiler& compiler) : unit(source), compiler(&compiler), key(compiler.key(unit)) {}

  Unit unit;
  const Compiler* compiler;
  Digest key;
};

/// What one rank has made or found for the others.
struct Product {
  std::string entry;  ///< As the cache holds it.
  bool compiled = false;
  std::string cache_failure;
};

/// Gets the binaries of jobs from memory, the cache or their compiler, and spreads that work over ranks and threads.
class Builder {
 public:
  Builder(Log log, const JitOptions& options);

  /// Collective. Each distinct key is built by one of the ranks that want it. Afterwards all jobs have a binary.
  void build(const Communicator& ranks, std::span<const Job> jobs);
  const Binary& binary(const Job& job) const { return binaries_.at(job.key); }

  /// Collective. Counts the maker's product, and gives its entry to all ranks.
  std::string share(const Communicator& ranks, Product product, int maker);

  const Cache& cache() const { return cache_; }
  Jit::Counts counts() const { return counts_; }
  /// Warns of the first failure to write to the cache. An empty text is no failure.
  void report_cache_failure(const std::string& failure);

 private:
  Product produce(const Job& job) const;
  std::map<Digest, Product> produce_side_by_side(const std::vector<const Job*>& jobs) const;

  Log log_;
  Cache cache_;
  std::string dump_folder_;
  std::map<Digest, Binary> binaries_;
  Jit::Counts counts_;
  bool warned_ = false;
};

}  // namespace kiln::internal
