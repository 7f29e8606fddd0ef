#include "kiln/jit/builder.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <sstream>
#include <thread>

#include "kiln/core/system.hpp"

namespace kiln::internal {
namespace {

// The count of kernels, a line for each, and then the image.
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

struct Wish {
  Digest key;
  int rank;
};

// Collective. Gives each key to the rank with the least to do so far among those that wish for it.
std::map<Digest, int> assign(const Communicator& ranks, const std::vector<Wish>& mine) {
  std::map<Digest, std::vector<int>> wishers;
  for (const Wish& wish : ranks.all_gather(mine)) wishers[wish.key].push_back(wish.rank);
  std::map<Digest, int> makers;
  std::vector<int> load(ranks.size());
  for (const auto& [key, candidates] : wishers) {
    makers[key] = *std::ranges::min_element(candidates, {}, [&](int rank) { return load[rank]; });
    ++load[makers[key]];
  }
  return makers;
}

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Builder::Builder(Log log, const JitOptions& options)
    : log_(std::move(log)),
      cache_(options.cache_folder),
      dump_folder_(options.dump_folder.empty() ? environment("KILN_DUMP_DIR") : options.dump_folder) {}

void Builder::build(const Communicator& ranks, std::span<const Job> jobs) {
  std::map<Digest, const Job*> missing;
  std::vector<Wish> wishes;
  for (const Job& job : jobs) {
    if (!binaries_.contains(job.key) && missing.emplace(job.key, &job).second)
      wishes.push_back({job.key, ranks.rank()});
  }
  const std::map<Digest, int> makers = assign(ranks, wishes);
  if (makers.empty()) return;

  std::vector<const Job*> mine;
  for (const Wish& wish : wishes) {
    if (makers.at(wish.key) == ranks.rank()) mine.push_back(missing.at(wish.key));
  }
  std::map<Digest, Product> products;
  ranks.agree([&] { products = produce_side_by_side(mine); });

  for (const auto& [key, maker] : makers) {
    const std::string entry = share(ranks, std::move(products[key]), maker);
    if (missing.contains(key)) binaries_[key] = deserialise(entry);
  }
}

std::string Builder::share(const Communicator& ranks, Product product, int maker) {
  ranks.broadcast(product.entry, maker);
  if (ranks.any(product.compiled)) {
    ++counts_.compiled;
    ranks.broadcast(product.cache_failure, maker);
    report_cache_failure(product.cache_failure);
  } else {
    ++counts_.cached;
  }
  return std::move(product.entry);
}

Product Builder::produce(const Job& job) const {
  if (!dump_folder_.empty()) job.compiler->dump(job.unit, dump_folder_);
  if (std::optional<std::string> entry = cache_.read(job.key)) return {.entry = std::move(*entry)};
  Product product{.entry = serialise(job.compiler->compile(job.unit)), .compiled = true};
  product.cache_failure = cache_.write(job.key, product.entry);
  return product;
}

std::map<Digest, Product> Builder::produce_side_by_side(const std::vector<const Job*>& jobs) const {
  std::vector<Product> products(jobs.size());
  std::vector<std::exception_ptr> failures(jobs.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t j = next++; j < jobs.size(); j = next++) {
      try {
        products[j] = produce(*jobs[j]);
      } catch (...) {
        failures[j] = std::current_exception();
        next = jobs.size();
      }
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(jobs.size(), usable_cores())) helpers.emplace_back(work);
  work();
  helpers.clear();

  std::map<Digest, Product> by_key;
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    if (failures[j]) std::rethrow_exception(failures[j]);
    by_key[jobs[j]->key] = std::move(products[j]);
  }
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
