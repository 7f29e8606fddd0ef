#include "kiln/jit/compiler.hpp"

#include <algorithm>
#include <cctype>

#include "kiln/core/text.hpp"
#include "kiln/jit/system.hpp"

namespace kiln::internal {

Digest Compiler::key(const Unit& unit) const {
  const std::string compiler = identity(unit), flags = join(options(unit), "\n"), last = ending(unit);
  std::vector<std::string_view> parts = unit.contents();
  parts.insert(parts.end(), {compiler, flags, last, linked(unit)});
  return Digest::of(parts);
}

void Compiler::dump(const Unit& unit, const std::filesystem::path& folder) const {
  std::string name = unit.source().name.substr(0, 60);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const std::filesystem::path own = folder / fmt::format("{}-{}", name, key(unit).text());
  unit.write(own, ending(unit));
  write_whole_file(own / "options.txt", join(options(unit), "\n") + "\n");
  write_whole_file(own / "compiler.txt", identity(unit) + "\n");
}

void Compiler::reject(const Unit& unit, std::string_view target, std::string_view messages) {
  throw InputError("Cannot compile {} for {}:\n{}", unit.source().name, target,
                   messages.substr(0, messages.find_last_not_of('\n') + 1));
}

}  // namespace kiln::internal
