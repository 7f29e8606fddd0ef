// The sections of MSH 2.2. Their counts are text even in a binary file.
#include <tuple>

#include "kiln/mesh/readers/gmsh/msh_reader.hpp"

namespace kiln::internal::gmsh {
namespace {

void read_nodes(MshReader& reader, bool are_parametric) {
  const Size count = reader.count("nodes");
  reader.begin_data();
  for (Size n = 0; n < count; ++n) {
    reader.read_node(reader.tag("a node's number"));
    if (are_parametric) {
      const int dimension = reader.dimension();
      reader.in.integer("an entity's number");
      reader.skip_reals(dimension % 3);
    }
    reader.in.end_line("a node's coordinates");
  }
}

// An element in two physical groups is listed twice, and so goes into two blocks.
class ElementSection {
 public:
  explicit ElementSection(MshReader& reader) : reader_(reader) {}

  void read_text() {
    const Size tag = reader_.tag("an element's number");
    const ElementType& type = reader_.type();
    read_rest(tag, type, reader_.count("tags"));
  }

  // Reads a run of elements of one type, and returns its length.
  Size read_binary(Size left) {
    const ElementType& type = reader_.type();
    const Size count = reader_.count("elements"), tags = reader_.count("tags");
    if (count > left) reader_.in.fail("A run of {} elements is longer than the {} that are left.", count, left);
    for (Size e = 0; e < count; ++e) read_rest(reader_.tag("an element's number"), type, tags);
    return count;
  }

 private:
  void read_rest(Size tag, const ElementType& type, Size tags) {
    const int group = tags > 0 ? reader_.unsigned_number() : 0;
    const int entity = tags > 1 ? reader_.in.integer("an entity's number") : 0;
    for (Size t = 2; t < tags; ++t) reader_.in.integer("a tag");
    std::vector<ElementBlock>& blocks = reader_.file.blocks;
    const auto [found, is_new] = places_.try_emplace({&type, entity, group}, blocks.size());
    if (is_new) {
      blocks.push_back({&type});
      reader_.file.origins.push_back({entity, std::vector(group == 0 ? 0 : 1, group)});
    }
    reader_.read_element(tag, blocks[found->second]);
  }

  MshReader& reader_;
  std::map<std::tuple<const ElementType*, int, int>, std::size_t> places_;
};

void read_elements(MshReader& reader) {
  Size left = reader.count("elements");
  reader.begin_data();
  ElementSection elements(reader);
  while (left > 0 && reader.is_binary) left -= elements.read_binary(left);
  for (; left > 0; --left) elements.read_text();
}

}  // namespace

bool read_section_v2(std::string_view name, MshReader& reader) {
  if (name == "Nodes" || name == "ParametricNodes") {
    read_nodes(reader, name != "Nodes");
  } else if (name == "Elements") {
    read_elements(reader);
  } else if (name == "Periodic") {
    reader.read_periodic_links();
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::internal::gmsh
