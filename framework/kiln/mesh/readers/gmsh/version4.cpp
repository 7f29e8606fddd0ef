// The sections of MSH 4.0 and 4.1.
#include <set>

#include "kiln/mesh/readers/gmsh/msh_reader.hpp"

namespace kiln::internal::gmsh {
namespace {

constexpr std::size_t most_groups = 256;

std::vector<int> read_numbers(MshReader& reader, Size count) {
  std::vector<int> numbers;
  for (; count > 0; --count) numbers.push_back(reader.unsigned_number());
  return numbers;
}

// The dimension and the number of a block's entity, which version 4.0 writes the other way round.
std::pair<int, int> read_entity(MshReader& reader) {
  if (reader.version != Version::v40) return {reader.dimension(), reader.in.integer("an entity's number")};
  const int entity = reader.in.integer("an entity's number");
  return {reader.dimension(), entity};
}

// $Nodes and $Elements are both a header and then blocks. read_block returns how many items it has read.
template <class ReadBlock>
void read_blocks(MshReader& reader, std::string_view items, const ReadBlock& read_block) {
  reader.begin_data();
  const Size blocks = reader.count("blocks"), promised = reader.count(items);
  if (reader.version != Version::v40) reader.skip_reals(2);  // The lowest and highest tag.
  Size found = 0;
  for (Size block = 0; block < blocks; ++block) found += read_block();
  if (found != promised) reader.in.fail("The section promises {} {}, but its blocks hold {}.", promised, items, found);
}

void read_nodes(MshReader& reader) {
  std::vector<Size> tags;
  read_blocks(reader, "nodes", [&] {
    const auto [dimension, entity] = read_entity(reader);
    ElementaryEntity& elementary = reader.file.entities[{dimension, entity}];
    const bool is_parametric = reader.in.integer("0 or 1") != 0;
    const Size count = reader.count("nodes");
    // Version 4.0 has each node's number before its coordinates, and 4.1 has all numbers first.
    const bool is_old = reader.version == Version::v40;
    tags.clear();
    for (Size n = 0; n < count && !is_old; ++n) tags.push_back(reader.tag("a node's number"));
    for (Size n = 0; n < count; ++n) {
      const Index node = reader.read_node(is_old ? reader.tag("a node's number") : tags[n]);
      if (dimension < 3) elementary.nodes.push_back(node);
      if (is_parametric) reader.skip_reals(is_old ? dimension % 3 : dimension);
      reader.in.end_line("a node's coordinates");
    }
    return count;
  });
}

}  // namespace

void SectionsV4::read_entities(MshReader& reader, bool are_partitioned) {
  reader.begin_data();
  const Size partitions = are_partitioned ? reader.tag("a number of partitions") : 0;
  for (Size left = are_partitioned ? 2 * reader.short_count("ghost entities") : 0; left > 0; --left) {
    reader.in.integer("an integer");
  }
  std::array<Size, 4> counts{};
  for (Size& count : counts) count = reader.count("entities");
  std::set<int> own_partitions;
  for (int dimension = 0; dimension < 4; ++dimension) {
    for (Size n = 0; n < counts[dimension]; ++n) {
      const int tag = reader.in.integer("an entity's number");
      Entity& entity = entities_[{dimension, tag}] = {.number = tag};
      if (are_partitioned) {
        entity.lies_between_partitions = reader.in.integer("a dimension") != dimension;
        entity.number = reader.in.integer("an entity's number");
        const std::vector<int> sharers = read_numbers(reader, reader.short_count("partitions"));
        if (sharers.size() == 1) own_partitions.insert(sharers[0]);
      }
      reader.skip_reals(dimension == 0 && reader.version != Version::v40 ? 3 : 6);  // A point, or a bounding box.
      entity.physical_groups = read_numbers(reader, reader.count("physical groups"));
      if (entity.physical_groups.size() > most_groups)
        reader.in.fail("An entity is in more than {} physical groups.", most_groups);
      if (dimension > 0)
        reader.file.entities[{dimension, tag}].boundary = read_numbers(reader, reader.count("bounding entities"));
    }
  }
  // Nodes are then listed under the partitions' entities, which periodic links do not name.
  if (are_partitioned) reader.file.entities.clear();
  reader.file.is_partial |= partitions > 1 && own_partitions.size() == 1;
}

void SectionsV4::read_elements(MshReader& reader) const {
  read_blocks(reader, "elements", [&] {
    const auto [dimension, tag] = read_entity(reader);
    const auto found = entities_.find({dimension, tag});
    const Entity entity = found == entities_.end() ? Entity{.number = tag} : found->second;
    ElementBlock block{&reader.type()};
    if (block.dimension() != dimension) {
      reader.in.fail("An entity of dimension {} cannot hold {}.", dimension, block.type->shape->plural);
    }
    const Size count = reader.count("elements");
    for (Size e = 0; e < count; ++e) reader.read_element(reader.tag("an element's number"), block);
    if (count > 0 && !entity.lies_between_partitions) {
      reader.file.blocks.push_back(std::move(block));
      reader.file.origins.push_back({entity.number, entity.physical_groups});
    }
    return count;
  });
}

bool SectionsV4::read(std::string_view name, MshReader& reader) {
  if (name == "Entities" || name == "PartitionedEntities") {
    read_entities(reader, name != "Entities");
  } else if (name == "Nodes") {
    read_nodes(reader);
  } else if (name == "Elements") {
    read_elements(reader);
  } else if (name == "Periodic") {
    reader.begin_data();
    reader.read_periodic_links();
  } else {
    return false;
  }
  return true;
}

}  // namespace kiln::internal::gmsh
