#include "kiln/mesh/readers/gmsh/parser.hpp"

#include <set>

#include "kiln/mesh/readers/gmsh/msh_reader.hpp"

namespace kiln::internal::gmsh {
namespace {

void read_format(MshReader& reader) {
  Scanner& in = reader.in;
  const double version = in.real("the format's version");
  if (version != 4 && version != 4.1 && !(version >= 2 && version <= 2.2)) {
    in.fail(
        "Kiln reads versions 2.2, 4.0 and 4.1 of Gmsh's format, not {}. Convert the file with gmsh -save -format "
        "msh41.",
        version);
  }
  reader.version = version < 4 ? Version::v2 : (version < 4.1 ? Version::v40 : Version::v41);
  reader.is_binary = in.integer("0 for text or 1 for binary") != 0;
  const int number_bytes = in.integer("the size of a number");
  reader.begin_data();
  if (reader.is_binary && (number_bytes != 8 || in.integer("the number 1") != 1)) {
    in.fail("This binary file is damaged, or from a machine with other numbers. Save it as text.");
  }
}

void read_names(MshReader& reader) {
  Scanner& in = reader.in;
  std::set<std::pair<int, std::string>> taken;
  for (Size left = reader.count("names"); left > 0; --left) {
    const int dimension = reader.dimension(), number = reader.unsigned_number();
    std::string_view name = in.rest_of_line();
    if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    constexpr std::size_t longest = 1024;
    if (name.size() > longest) in.fail("The name {} is longer than {} bytes.", quote(name), longest);
    if (!name.empty() && !taken.emplace(dimension, name).second) {
      in.fail("Two groups of dimension {} have the name {}.", dimension, quote(name));
    }
    reader.file.group_names[{dimension, number}] = name;
  }
}

}  // namespace

MshFile parse(const std::filesystem::path& path) {
  MshReader reader(path);
  Scanner& in = reader.in;
  SectionsV4 sections_v4;
  for (std::string_view header = in.word(); !header.empty(); header = in.word()) {
    constexpr std::size_t longest = 100;
    if (!header.starts_with('$') || header.size() == 1 || header.size() > longest) {
      in.fail("Expected a section such as $Nodes, but found {}.", quote(header));
    }
    const std::string_view name = header.substr(1);
    if (name == "MeshFormat") {
      read_format(reader);
    } else if (reader.version == Version::unknown && (name == "NOD" || name == "Nodes")) {
      in.fail("The file has no $MeshFormat. Convert it with gmsh -save -format msh41.");
    } else if (name == "PhysicalNames") {
      read_names(reader);
    } else if (!(reader.version == Version::v2 ? read_section_v2(name, reader) : sections_v4.read(name, reader))) {
      in.skip_section(name);
      continue;
    }
    in.end_section(name);
  }
  if (reader.file.blocks.empty())
    in.fail("The file ends without any elements. Was it saved before meshing, or cut short?");
  return std::move(reader.file);
}

}  // namespace kiln::internal::gmsh
