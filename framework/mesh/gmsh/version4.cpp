// The sections of MSH 4.1.
#include <set>

#include "kiln/mesh/gmsh/contents.hpp"

namespace kiln::internal::gmsh {
namespace {

std::vector<int> read_integers(Contents& contents, std::string_view items) {
  std::vector<int> values;
  for (Size left = contents.count(items); left > 0; --left) values.push_back(contents.in.integer("an integer"));
  return values;
}

std::vector<int> read_group_numbers(Contents& contents) {
  constexpr Size most = 256;
  const Size count = contents.count("physical groups");
  if (count > most) contents.in.fail("An entity is in {} physical groups, and the limit is {}.", count, most);
  std::vector<int> numbers(count);
  for (int& number : numbers) number = contents.group_number();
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
    const int dimension = contents.dimension();
    contents.in.integer("an entity's number");
    const bool is_parametric = contents.in.integer("0 or 1") != 0;
    tags.clear();
    for (Size left = contents.count("nodes"); left > 0; --left) tags.push_back(contents.tag("a node's number"));
    for (const Size tag : tags) {
      contents.read_node(tag);
      if (is_parametric) contents.skip_reals(dimension);
      contents.in.end_line("a node's coordinates");
    }
    return std::ssize(tags);
  });
}

void read_periodic(Contents& contents) {
  contents.begin_data();
  for (Size left = contents.count("periodic links"); left > 0; --left) {
    contents.dimension();
    for (int end = 0; end < 2; ++end) contents.in.integer("an entity's number");
    contents.skip_reals(contents.count("entries of a matrix"));
    contents.read_periodic_pairs();
  }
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
        const std::vector<int> sharers = read_integers(contents, "partitions");
        if (sharers.size() == 1) own_partitions.insert(sharers[0]);
      }
      contents.skip_reals(dimension == 0 ? 3 : 6);
      entity.physical_groups = read_group_numbers(contents);
      if (dimension > 0) read_integers(contents, "bounding entities");
    }
  }
  contents.file.is_partial |= partitions > 1 && own_partitions.size() == 1;
}

void SectionsV4::read_elements(Contents& contents) const {
  read_blocks(contents, "elements", [&] {
    const int dimension = contents.dimension(), tag = contents.in.integer("an entity's number");
    const auto found = entities_.find({dimension, tag});
    const Entity entity = found == entities_.end() ? Entity{.number = tag} : found->second;
    Block block{&contents.type(), entity.number, entity.physical_groups};
    if (block.type->shape->dimension != dimension) {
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
    read_periodic(contents);
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::internal::gmsh
