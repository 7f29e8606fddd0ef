#include "kiln/mesh/readers/formats.hpp"

#include "kiln/mesh/readers/abaqus/abaqus.hpp"
#include "kiln/mesh/readers/abaqus/cards.hpp"
#include "kiln/mesh/readers/exodus/exodus.hpp"
#include "kiln/mesh/readers/file_text.hpp"
#include "kiln/mesh/readers/gmsh/gmsh.hpp"

namespace kiln::internal {
namespace {

enum class Format { gmsh, exodus, abaqus };

Format format_of(const std::filesystem::path& path) {
  const std::string start = start_of(path);
  if (start.starts_with('$')) return Format::gmsh;
  if (start.starts_with("CDF") || start.starts_with("\x89HDF")) return Format::exodus;
  const std::string_view hint = hint_at_kind(path, start);
  // Abaqus input may have a title before its first keyword.
  const bool is_named_as_input = upper_case(path.extension().string()) == ".INP";
  if (start.starts_with('*') || (is_named_as_input && hint.empty())) return Format::abaqus;
  throw InputError("{}:1: This is not a Gmsh mesh, an Exodus II file or Abaqus input.{}", path.string(), hint);
}

}  // namespace

FileMesh read_any_format(const std::filesystem::path& path, const Log& log) {
  const Format format = format_of(path);
  if (format == Format::gmsh) return gmsh::read(path, log);
  return format == Format::exodus ? exodus::read(path, log) : abaqus::read(path, log);
}

std::vector<std::filesystem::path> files_of_mesh(const std::filesystem::path& path) {
  return format_of(path) == Format::abaqus ? abaqus::Input(path).files() : std::vector{path};
}

}  // namespace kiln::internal
