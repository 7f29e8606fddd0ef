#include "kiln/mesh/readers/gmsh/periodic.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "kiln/core/error.hpp"

namespace kiln::internal::gmsh {
namespace {

using Point = std::array<double, 3>;
using Pairs = std::vector<std::pair<Index, Index>>;

void add_corners(const ElementBlock& block, const auto& add) {
  const std::size_t nodes = block.type->nodes.size(), corners = block.type->shape->corners.size();
  for (std::size_t at = 0; at < block.nodes.size(); ++at) {
    if (at % nodes < corners) add(block.nodes[at]);
  }
}

// The mesh's vertices on an entity and its boundary, as far as the file tells: by its elements, or by where nodes are
// listed.
std::set<Index> vertices_on(const MshFile& file, int dimension, int entity, const std::vector<bool>& is_vertex) {
  std::set<Index> vertices;
  const auto add = [&](Index node) {
    if (is_vertex[node]) vertices.insert(node);
  };
  for (const ElementBlock& block : file.blocks) {
    if (block.dimension() == dimension && block.entity == entity) add_corners(block, add);
  }
  for (std::set<int> entities{entity}, boundary; dimension >= 0; --dimension, entities = std::exchange(boundary, {})) {
    for (const int number : entities) {
      const auto found = file.entities.find({dimension, number});
      if (found == file.entities.end()) continue;
      std::ranges::for_each(found->second.nodes, add);
      boundary.insert(found->second.boundary.begin(), found->second.boundary.end());
    }
  }
  return vertices;
}

double distance(const Point& a, const Point& b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

// Pairs each copy with the original whose image it is. Returns false if one has none.
bool pair_by_place(const MshFile& file, const PeriodicLink& link, const std::set<Index>& copies,
                   const std::set<Index>& originals, Pairs& pairs) {
  // Vertices are sorted by their projection on a line, and found by bisection. The direction is arbitrary but skew, so
  // that the points of a regular grid do not project onto each other.
  const auto along = [](const Point& x) { return 0.7316 * x[0] + 0.5347 * x[1] + 0.4229 * x[2]; };
  struct MappedVertex {
    double along;
    Point place;
    Index original;
  };
  std::vector<MappedVertex> images;
  double size = 0;
  for (const Index original : originals) {
    const Point& x = file.nodes[original];
    Point image{};
    for (Size d = 0; d < 3; ++d) {
      const double* row = &link.transformation[4 * d];
      image[d] = row[0] * x[0] + row[1] * x[1] + row[2] * x[2] + row[3];
    }
    if (!std::isfinite(along(image))) return false;
    images.push_back({along(image), image, original});
    size = std::max(size, distance(x, file.nodes[*originals.begin()]));
  }
  std::ranges::sort(images, {}, &MappedVertex::along);
  constexpr double relative_tolerance = 1e-6;
  const double tolerance = relative_tolerance * size;
  for (const Index copy : copies) {
    const Point& x = file.nodes[copy];
    const auto begin = std::ranges::lower_bound(images, along(x) - tolerance, {}, &MappedVertex::along);
    const auto end = std::ranges::upper_bound(images, along(x) + tolerance, {}, &MappedVertex::along);
    const auto nearest =
        std::ranges::min_element(begin, end, {}, [&](const MappedVertex& image) { return distance(image.place, x); });
    if (nearest == end || distance(nearest->place, x) > tolerance) return false;
    pairs.emplace_back(copy, nearest->original);
  }
  return true;
}

Pairs all_pairs(const MshFile& file, const PeriodicLink& link, const std::vector<bool>& is_vertex) {
  Pairs pairs = link.pairs;
  std::set<Index> copies = vertices_on(file, link.dimension, link.entity, is_vertex);
  const std::set<Index> originals = vertices_on(file, link.dimension, link.original, is_vertex);
  const std::string which =
      fmt::format("{}: the periodic link from entity {} to {}", file.name, link.original, link.entity);
  if (!link.lists_pairs && (copies.empty() || originals.empty())) {
    throw InputError("{} lists no nodes. Put both entities into physical groups, or save in version 4.1.", which);
  }
  for (const auto& pair : pairs) copies.erase(pair.first);
  if (copies.empty() || originals.empty()) return pairs;
  if (link.transformation.size() != PeriodicLink::transformation_entries ||
      !pair_by_place(file, link, copies, originals, pairs)) {
    throw InputError("{} leaves nodes without a partner. Both sides need the same mesh.", which);
  }
  return pairs;
}

}  // namespace

Periodicity periodicity_of(const MshFile& file, int dimension) {
  if (file.periodic_links.empty()) return {};
  std::vector<bool> is_vertex(file.nodes.size());
  for (const ElementBlock& block : file.blocks) {
    if (block.dimension() == dimension) add_corners(block, [&](Index node) { is_vertex[node] = true; });
  }
  Periodicity periodicity;
  for (int number = 0; number < std::ssize(file.periodic_links); ++number) {
    const PeriodicLink& link = file.periodic_links[number];
    if (link.dimension != dimension - 1) continue;
    for (const auto& [copy, original] : all_pairs(file, link, is_vertex)) periodicity.add(number, copy, original);
  }
  return periodicity;
}

}  // namespace kiln::internal::gmsh
