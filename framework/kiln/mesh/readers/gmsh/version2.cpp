// The sections of MSH 2.2. Their counts are text even in a binary file.
#include <tuple>

#include "kiln/mesh/readers/gmsh/contents.hpp"

namespace kiln::internal::gmsh {
namespace {

void read_nodes(Contents& contents, bool are_parametric) {
  const Size count = contents.count("nodes");
  contents.begin_data();
  for (Size n = 0; n < count; ++n) {
    contents.read_node(contents.tag("a node's number"));
    if (are_parametric) {
      const int dimension = contents.dimension();
      contents.in.integer("an entity's number");
      contents.skip_reals(dimension % 3);
    }
    contents.in.end_line("a node's coordinates");
  }
}

// An element in two physical groups stands twice, and so goes into two blocks.
class Elements {
 public:
  explicit Elements(Contents& contents) : contents_(contents) {}

  void read_text() {
    const Size tag = contents_.tag("an element's number");
    const ElementType& type = contents_.type();
    read_rest(tag, type, contents_.count("tags"));
  }

  // Reads a run of elements of one type, and returns its length.
  Size read_binary(Size left) {
    const ElementType& type = contents_.type();
    const Size count = contents_.count("elements"), tags = contents_.count("tags");
    if (count > left) contents_.in.fail("A run of {} elements is longer than the {} that are left.", count, left);
    for (Size e = 0; e < count; ++e) read_rest(contents_.tag("an element's number"), type, tags);
    return count;
  }

 private:
  void read_rest(Size tag, const ElementType& type, Size tags) {
    const int group = tags > 0 ? contents_.unsigned_number() : 0;
    const int entity = tags > 1 ? contents_.in.integer("an entity's number") : 0;
    for (Size t = 2; t < tags; ++t) contents_.in.integer("a tag");
    std::vector<Block>& blocks = contents_.file.blocks;
    const auto [found, is_new] = places_.try_emplace({&type, entity, group}, blocks.size());
    if (is_new) blocks.push_back({&type, entity, std::vector(group == 0 ? 0 : 1, group)});
    contents_.read_element(tag, blocks[found->second]);
  }

  Contents& contents_;
  std::map<std::tuple<const ElementType*, int, int>, std::size_t> places_;
};

void read_elements(Contents& contents) {
  Size left = contents.count("elements");
  contents.begin_data();
  Elements elements(contents);
  while (left > 0 && contents.is_binary) left -= elements.read_binary(left);
  for (; left > 0; --left) elements.read_text();
}

}  // namespace

bool read_section_v2(std::string_view name, Contents& contents) {
  if (name == "Nodes" || name == "ParametricNodes") {
    read_nodes(contents, name != "Nodes");
  } else if (name == "Elements") {
    read_elements(contents);
  } else if (name == "Periodic") {
    contents.read_periodic_links();
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::internal::gmsh
