// The sections of MSH 4.1.
#include <set>

#include "kiln/mesh/readers/gmsh/contents.hpp"

namespace kiln::internal::gmsh {
namespace {

constexpr std::size_t most_groups = 256;

std::vector<int> read_numbers(Contents& contents, std::string_view items) {
  std::vector<int> numbers;
  for (Size left = contents.count(items); left > 0; --left) numbers.push_back(contents.unsigned_number());
  return numbers;
}

// The frame of $Nodes and $Elements. read_block returns how many items it has read.
template <class ReadBlock>
void read_blocks(Contents& contents, std::string_view items, const ReadBlock& read_block) {
  contents.begin_data();
  const Size blocks = contents.count("blocks"), promised = contents.count(items);
  contents.skip_reals(2);  // The lowest and highest tag.
  Size found = 0;
  for (Size block = 0; block < blocks; ++block) found += read_block();
  if (found != promised)
    contents.in.fail("The section promises {} {}, but its blocks hold {}.", promised, items, found);
}

void read_nodes(Contents& contents) {
  std::vector<Size> tags;
  read_blocks(contents, "nodes", [&] {
    const int dimension = contents.dimension(), entity = contents.in.integer("an entity's number");
    Outline& outline = contents.file.outlines[{dimension, entity}];
    const bool is_parametric = contents.in.integer("0 or 1") != 0;
    tags.clear();
    for (Size left = contents.count("nodes"); left > 0; --left) tags.push_back(contents.tag("a node's number"));
    for (const Size tag : tags) {
      const Index node = contents.read_node(tag);
      if (dimension < 3) outline.nodes.push_back(node);
      if (is_parametric) contents.skip_reals(dimension);
      contents.in.end_line("a node's coordinates");
    }
    return std::ssize(tags);
  });
}

}  // namespace

void SectionsV4::read_entities(Contents& contents, bool are_partitioned) {
  contents.begin_data();
  const Size partitions = are_partitioned ? contents.tag("a number of partitions") : 0;
  for (Size left = are_partitioned ? 2 * contents.count("ghost entities") : 0; left > 0; --left) {
    contents.in.integer("an integer");
  }
  std::array<Size, 4> counts{};
  for (Size& count : counts) count = contents.count("entities");
  std::set<int> own_partitions;
  for (int dimension = 0; dimension < 4; ++dimension) {
    for (Size n = 0; n < counts[dimension]; ++n) {
      const int tag = contents.in.integer("an entity's number");
      Entity& entity = entities_[{dimension, tag}] = {.number = tag};
      if (are_partitioned) {
        entity.lies_between_partitions = contents.in.integer("a dimension") != dimension;
        entity.number = contents.in.integer("an entity's number");
        const std::vector<int> sharers = read_numbers(contents, "partitions");
        if (sharers.size() == 1) own_partitions.insert(sharers[0]);
      }
      contents.skip_reals(dimension == 0 ? 3 : 6);
      entity.physical_groups = read_numbers(contents, "physical groups");
      if (entity.physical_groups.size() > most_groups)
        contents.in.fail("An entity is in more than {} physical groups.", most_groups);
      if (dimension > 0) contents.file.outlines[{dimension, tag}].rim = read_numbers(contents, "bounding entities");
    }
  }
  // Nodes are then listed under the partitions' entities, which periodic links do not name.
  if (are_partitioned) contents.file.outlines.clear();
  contents.file.is_partial |= partitions > 1 && own_partitions.size() == 1;
}

void SectionsV4::read_elements(Contents& contents) const {
  read_blocks(contents, "elements", [&] {
    const int dimension = contents.dimension(), tag = contents.in.integer("an entity's number");
    const auto found = entities_.find({dimension, tag});
    const Entity entity = found == entities_.end() ? Entity{.number = tag} : found->second;
    Block block{&contents.type(), entity.number, entity.physical_groups};
    if (block.dimension() != dimension) {
      contents.in.fail("An entity of dimension {} cannot hold {}.", dimension, block.type->shape->plural);
    }
    const Size count = contents.count("elements");
    for (Size e = 0; e < count; ++e) contents.read_element(contents.tag("an element's number"), block);
    if (count > 0 && !entity.lies_between_partitions) contents.file.blocks.push_back(std::move(block));
    return count;
  });
}

bool SectionsV4::read(std::string_view name, Contents& contents) {
  if (name == "Entities" || name == "PartitionedEntities") {
    read_entities(contents, name != "Entities");
  } else if (name == "Nodes") {
    read_nodes(contents);
  } else if (name == "Elements") {
    read_elements(contents);
  } else if (name == "Periodic") {
    contents.begin_data();
    contents.read_periodic_links();
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::internal::gmsh
