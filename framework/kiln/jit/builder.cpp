#include "kiln/jit/builder.hpp"

#include <algorithm>
#include <sstream>

#include "kiln/core/system.hpp"
#include "kiln/core/threads.hpp"

namespace kiln::internal {
namespace {

// A cache entry: the count of kernels, a line for each with its symbol, attributes and parameter sizes, then the image.
std::string serialise(const Binary& binary) {
  std::string text = std::to_string(binary.symbols.size());
  for (std::size_t k = 0; k < binary.symbols.size(); ++k) {
    const auto [registers, local_bytes, shared_bytes, threads] = binary.attributes[k];
    text += fmt::format("\n{} {} {} {} {} {}", binary.symbols[k], registers, local_bytes, shared_bytes, threads,
                        binary.parameter_sizes[k].size());
    for (const int size : binary.parameter_sizes[k]) text += fmt::format(" {}", size);
  }
  return text + '\n' + binary.image;
}

Binary deserialise(const std::string& entry) {
  std::istringstream text(entry);
  Binary binary;
  std::size_t kernels = 0, parameters = 0;
  text >> kernels;
  for (std::size_t k = 0; k < kernels; ++k) {
    auto& [registers, local_bytes, shared_bytes, threads] = binary.attributes.emplace_back();
    text >> binary.symbols.emplace_back() >> registers >> local_bytes >> shared_bytes >> threads >> parameters;
    for (int& size : binary.parameter_sizes.emplace_back(parameters)) text >> size;
  }
  binary.image = entry.substr(static_cast<std::size_t>(text.tellg()) + 1);
  return binary;
}

struct Request {
  Digest key;
  int rank;
};

// Collective. Gives each key to the rank with the least to do so far among those that request it.
std::map<Digest, int> assign_owners(const Communicator& ranks, const std::vector<Request>& mine) {
  std::map<Digest, std::vector<int>> requesters;
  for (const Request& request : ranks.all_gather(mine)) requesters[request.key].push_back(request.rank);
  std::map<Digest, int> owners;
  std::vector<int> load(ranks.size());
  for (const auto& [key, candidates] : requesters) {
    owners[key] = *std::ranges::min_element(candidates, {}, [&](int rank) { return load[rank]; });
    ++load[owners[key]];
  }
  return owners;
}

}  // namespace

Builder::Builder(Log log, const JitOptions& options)
    : log_(std::move(log)),
      cache_(options.cache_folder),
      dump_folder_(options.dump_folder.empty() ? environment("KILN_DUMP_DIR") : options.dump_folder) {}

Compilation Builder::prepare(const Source& source, const Compiler& compiler) {
  Compilation compilation{Unit(source), &compiler};
  try {
    compilation.tools = compiler.tools(compilation.unit);
  } catch (const InputError&) {
    const auto [noted, is_new] = noted_tools_.try_emplace(compiler.tools_key(compilation.unit));
    if (is_new) noted->second = cache_.read(noted->first);
    if (!noted->second) throw;
    compilation.tools = *noted->second;
  }
  compilation.key = compiler.key(compilation.unit, compilation.tools);
  return compilation;
}

void Builder::build(const Communicator& ranks, std::span<const Compilation> compilations) {
  std::map<Digest, const Compilation*> missing;
  std::vector<Request> requests;
  for (const Compilation& compilation : compilations) {
    if (!binaries_.contains(compilation.key) && missing.emplace(compilation.key, &compilation).second)
      requests.push_back({compilation.key, ranks.rank()});
  }
  const std::map<Digest, int> owners = assign_owners(ranks, requests);
  if (owners.empty()) return;

  std::vector<const Compilation*> mine;
  for (const Request& request : requests) {
    if (owners.at(request.key) == ranks.rank()) mine.push_back(missing.at(request.key));
  }
  std::map<Digest, Artifact> artifacts;
  ranks.agree([&] { artifacts = fetch_in_parallel(mine); });

  for (const auto& [key, owner] : owners) {
    const std::string entry = broadcast(ranks, std::move(artifacts[key]), owner);
    if (missing.contains(key)) binaries_[key] = deserialise(entry);
    started_.erase(key);
  }
}

void Builder::start(Compilation compilation) {
  const Digest key = compilation.key;
  if (binaries_.contains(key) || started_.contains(key)) return;
  started_[key] = background_.start([this, job = std::move(compilation)] { return fetch_or_compile(job); });
}

std::string Builder::broadcast(const Communicator& ranks, Artifact artifact, int owner) {
  ranks.broadcast(artifact.entry, owner);
  if (ranks.any(artifact.compiled)) {
    ++counts_.compiled;
    ranks.broadcast(artifact.cache_failure, owner);
    report_cache_failure(artifact.cache_failure);
  } else {
    ++counts_.cached;
  }
  return std::move(artifact.entry);
}

Artifact Builder::fetch_or_compile(const Compilation& compilation) const {
  if (!dump_folder_.empty()) compilation.compiler->dump(compilation.unit, compilation.tools, dump_folder_);
  if (std::optional<std::string> entry = cache_.read(compilation.key)) return {.entry = std::move(*entry)};
  Artifact artifact{.entry = serialise(compilation.compiler->compile(compilation.unit)), .compiled = true};
  artifact.cache_failure = cache_.write(compilation.key, artifact.entry);
  const Digest note = compilation.compiler->tools_key(compilation.unit);
  if (artifact.cache_failure.empty() && cache_.read(note).value_or("") != compilation.tools)
    artifact.cache_failure = cache_.write(note, compilation.tools);
  return artifact;
}

std::map<Digest, Artifact> Builder::fetch_in_parallel(const std::vector<const Compilation*>& compilations) const {
  std::vector<Artifact> artifacts(compilations.size());
  for_tasks("compile", std::ssize(compilations), [&](Size j) {
    const auto started = started_.find(compilations[j]->key);
    artifacts[j] = started == started_.end() ? fetch_or_compile(*compilations[j]) : started->second.get();
  });
  std::map<Digest, Artifact> by_key;
  for (std::size_t j = 0; j < compilations.size(); ++j) by_key[compilations[j]->key] = std::move(artifacts[j]);
  return by_key;
}

void Builder::report_cache_failure(const std::string& failure) {
  if (failure.empty() || warned_) return;
  warned_ = true;
  log_.warning(
      "The kernel cache cannot be written, so the next run will compile again. {} KILN_CACHE_DIR names another place.",
      failure);
}

}  // namespace kiln::internal
