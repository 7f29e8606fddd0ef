#include "kiln/jit/compilers/compiler.hpp"

#include <algorithm>
#include <cctype>

#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

// Keeps the messages about the user's code. Drops the instantiation backtrace through Kiln's kernel templates, and the
// errors inside them that follow from the first.
std::string without_kernel_frames(std::string_view messages) {
  std::string kept;
  bool is_in_kernel = false;
  while (!messages.empty()) {
    const std::string_view line = messages.substr(0, std::min(messages.find('\n'), messages.size() - 1) + 1);
    messages.remove_prefix(line.size());
    const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
    // NVRTC names a frame's file only where it changes.
    const bool is_frame = has("  instantiation of ") || has("  required from ") || has("  required by ");
    is_in_kernel = is_frame && (has("kiln/kernel/") || (is_in_kernel && line.starts_with(' ')));
    if (!is_frame && line.starts_with("kiln/kernel/") && kept.find(": error") != std::string::npos) break;
    if (!is_in_kernel && !has("  detected during:")) kept += line;
  }
  return kept.substr(0, kept.find_last_not_of('\n') + 1);
}

}  // namespace

Digest Compiler::tools_key(const Unit& unit) const { return Digest::of({"tools", identity(), join(options(unit))}); }

Digest Compiler::key(const Unit& unit, const std::string& tools) const {
  const std::string compiler = identity() + "\n" + tools, flags = join(options(unit), "\n"), last = epilogue(unit);
  std::vector<std::string_view> parts = unit.contents();
  parts.insert(parts.end(), {compiler, flags, last, linked(unit)});
  return Digest::of(parts);
}

void Compiler::dump(const Unit& unit, const std::string& tools, const std::filesystem::path& folder) const {
  std::string name = unit.source().name.substr(0, 60);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const std::filesystem::path own = folder / fmt::format("{}-{}", name, key(unit, tools).text());
  unit.write(own, epilogue(unit));
  write_whole_file(own / "options.txt", join(options(unit), "\n") + "\n");
  write_whole_file(own / "compiler.txt", identity() + "\n" + tools + "\n");
}

void Compiler::reject(const Unit& unit, std::string_view target, std::string_view messages) {
  throw InputError("Cannot compile {} for {}:\n{}", unit.source().name, target, without_kernel_frames(messages));
}

}  // namespace kiln::internal
