#include "kiln/mesh/readers/gmsh/msh_reader.hpp"

#include <cmath>
#include <limits>

#include "kiln/mesh/readers/gmsh/type_numbers.hpp"

namespace kiln::internal::gmsh {

int MshReader::dimension() {
  const int value = in.integer("a dimension");
  if (value < 0 || value > 3) in.fail("Expected a dimension from 0 to 3, but found {}.", value);
  return value;
}

const ElementType& MshReader::type() {
  const int number = in.integer("an element type");
  const ElementType* type = element_type(number);
  if (type == nullptr) in.fail("{}", refusal_of(number));
  return *type;
}

int MshReader::unsigned_number() {
  const int number = in.integer("the number of a group or an entity");
  if (number == std::numeric_limits<int>::min()) in.fail("The number {} is too large.", number);
  return std::abs(number);
}

void MshReader::skip_reals(Size count) {
  for (Size i = 0; i < count; ++i) in.real("a number");
}

Index MshReader::read_node(Size tag) {
  Place place{};
  for (double& x : place) x = in.real("a coordinate");
  try {
    return nodes_.add(tag, place, file.nodes);
  } catch (const InputError& fault) {
    in.fail("{}", fault.what());
  }
}

void MshReader::read_element(Size element, ElementBlock& block) {
  block.tags.push_back(element);
  for (std::size_t n = 0; n < block.type->nodes.size(); ++n) {
    const Size node = tag("a node's number");
    if (block.nodes.emplace_back(nodes_.find(node)) < 0) {
      in.fail("Element {} has node {}, which the file has not listed.", element, node);
    }
  }
  in.end_line("an element's nodes");
}

std::vector<double> MshReader::read_transformation() {
  std::vector<double> entries;
  Size left = 0;
  if (!has_short_tags()) {
    left = count("entries of a matrix");
  } else if (version == Version::v40 && is_binary ? in.accept_negative() : in.accept("Affine")) {
    left = PeriodicLink::transformation_entries;
  }
  for (; left > 0; --left) entries.push_back(in.real("an entry of a matrix"));
  return entries;
}

void MshReader::read_periodic_links() {
  for (Size links = short_count("periodic links"); links > 0; --links) {
    PeriodicLink link{dimension(), unsigned_number(), unsigned_number(), read_transformation()};
    for (Size left = count("periodic pairs"); left > 0; --left) {
      link.lists_pairs = true;
      const Index copy = nodes_.find(tag("a node's number")), original = nodes_.find(tag("a node's number"));
      // Gmsh also pairs nodes that it has not saved.
      if (copy >= 0 && original >= 0) link.pairs.emplace_back(copy, original);
    }
    file.periodic_links.push_back(std::move(link));
  }
}

}  // namespace kiln::internal::gmsh
