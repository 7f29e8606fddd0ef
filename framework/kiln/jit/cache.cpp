#include "kiln/jit/cache.hpp"

#include <random>

#include "kiln/core/error.hpp"
#include "kiln/core/system.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

fs::path default_folder() {
  const std::string home = environment("HOME");
  const std::string caches = environment("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
  return environment("KILN_CACHE_DIR", caches.empty() ? ".kiln-cache" : caches + "/kiln");
}

// Raise the number in "layout 1" when the layout of entries changes. Older entries then count as missing.
std::string checksum(const Digest& key, std::string_view bytes) {
  return Digest::of({"layout 1", key.text(), bytes}).text();
}

}  // namespace

Cache::Cache(const std::string& folder) : folder_(fs::absolute(folder.empty() ? default_folder() : fs::path(folder))) {}

std::optional<std::string> Cache::read(const Digest& key) const {
  const std::optional<std::string> entry = read_whole_file(folder_ / key.text());
  if (!entry || entry->size() < sizeof(Digest)) return std::nullopt;
  std::string bytes = entry->substr(sizeof(Digest));
  if (!entry->starts_with(checksum(key, bytes))) return std::nullopt;
  return bytes;
}

std::string Cache::write(const Digest& key, std::string_view bytes) const {
  std::random_device random;
  const fs::path temporary = folder_ / fmt::format("{}.{:08x}{:08x}.part", key.text(), random(), random());
  try {
    write_whole_file(temporary, checksum(key, bytes).append(bytes));
    fs::rename(temporary, folder_ / key.text());
    return "";
  } catch (const std::exception& failure) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    return failure.what();
  }
}

}  // namespace kiln::internal
