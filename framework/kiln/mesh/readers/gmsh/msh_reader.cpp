#include "kiln/mesh/readers/gmsh/msh_reader.hpp"

#include <cmath>
#include <limits>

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

Index MshReader::find_node(Size tag) const {
  if (tag >= 0 && tag < std::ssize(dense_)) return dense_[tag];
  const auto found = sparse_.find(tag);
  return found == sparse_.end() ? -1 : found->second;
}

Index MshReader::read_node(Size tag) {
  constexpr double farthest = 1e100;  // Its cube is finite.
  std::array<double, 3> place{};
  for (double& x : place) {
    x = in.real("a coordinate");
    if (!(std::abs(x) <= farthest)) in.fail("Node {} has the coordinate {}.", tag, x);
  }
  if (const Index known = find_node(tag); known >= 0) {
    if (file.nodes[known] != place) in.fail("Node {} is listed twice, in different places.", tag);
    return known;
  }
  const auto index = static_cast<Index>(file.nodes.size());
  constexpr Index most_nodes = 1 << 30;
  if (index == most_nodes) in.fail("Kiln reads at most {} nodes from a file. Refine a coarser mesh instead.", index);
  file.nodes.push_back(place);
  // A node takes at least this much of the file, so higher tags must leave gaps.
  constexpr Size least_node_bytes = 8;
  if (tag < 0 || tag > in.size() / least_node_bytes) {
    sparse_[tag] = index;
  } else {
    if (tag >= std::ssize(dense_)) dense_.resize(tag + 1, -1);
    dense_[tag] = index;
  }
  return index;
}

void MshReader::read_element(Size element, ElementBlock& block) {
  block.tags.push_back(element);
  for (std::size_t n = 0; n < block.type->nodes.size(); ++n) {
    const Size node = tag("a node's number");
    if (block.nodes.emplace_back(find_node(node)) < 0) {
      in.fail("Element {} has node {}, which the file has not listed.", element, node);
    }
  }
  in.end_line("an element's nodes");
}

std::vector<double> MshReader::read_transformation() {
  std::vector<double> entries;
  Size left =
      version == 2 ? (in.accept("Affine") ? PeriodicLink::transformation_entries : 0) : count("entries of a matrix");
  for (; left > 0; --left) entries.push_back(in.real("an entry of a matrix"));
  return entries;
}

void MshReader::read_periodic_links() {
  for (Size links = count("periodic links"); links > 0; --links) {
    PeriodicLink link{dimension(), unsigned_number(), unsigned_number(), read_transformation()};
    for (Size left = count("periodic pairs"); left > 0; --left) {
      link.lists_pairs = true;
      const Index copy = find_node(tag("a node's number")), original = find_node(tag("a node's number"));
      // Gmsh also pairs nodes that it has not saved.
      if (copy >= 0 && original >= 0) link.pairs.emplace_back(copy, original);
    }
    file.periodic_links.push_back(std::move(link));
  }
}

}  // namespace kiln::internal::gmsh
