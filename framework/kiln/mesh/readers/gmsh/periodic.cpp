#include "kiln/mesh/readers/gmsh/periodic.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "kiln/core/error.hpp"
#include "kiln/mesh/readers/gmsh/link_rotation.hpp"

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
  for (std::size_t b = 0; b < file.blocks.size(); ++b) {
    if (file.blocks[b].dimension() == dimension && file.origins[b].entity == entity) add_corners(file.blocks[b], add);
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

// Pairs each copy with the original whose image it is. Returns false if some have none.
bool pair_by_place(const MshFile& file, const std::vector<double>& transformation, const std::set<Index>& copies,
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
      const double* row = &transformation[4 * d];
      image[d] = row[0] * x[0] + row[1] * x[1] + row[2] * x[2] + row[3];
    }
    if (!std::isfinite(along(image))) return false;
    images.push_back({along(image), image, original});
    size = std::max(size, distance(x, file.nodes[*originals.begin()]));
  }
  std::ranges::sort(images, {}, &MappedVertex::along);
  constexpr double relative_tolerance = 1e-6;
  const double tolerance = relative_tolerance * size;
  const std::size_t before = pairs.size();
  for (const Index copy : copies) {
    const Point& x = file.nodes[copy];
    const auto begin = std::ranges::lower_bound(images, along(x) - tolerance, {}, &MappedVertex::along);
    const auto end = std::ranges::upper_bound(images, along(x) + tolerance, {}, &MappedVertex::along);
    const auto nearest =
        std::ranges::min_element(begin, end, {}, [&](const MappedVertex& image) { return distance(image.place, x); });
    if (nearest != end && distance(nearest->place, x) <= tolerance) pairs.emplace_back(copy, nearest->original);
  }
  return pairs.size() - before == copies.size();
}

std::string name_of(const MshFile& file, const PeriodicLink& link) {
  return fmt::format("{}: the periodic link from entity {} to {}", file.name, link.original, link.entity);
}

// Nothing if the file tells neither the link's pairs nor its entities' nodes.
std::optional<Pairs> all_pairs(const MshFile& file, const PeriodicLink& link, const std::vector<bool>& is_vertex) {
  Pairs pairs = link.pairs;
  std::set<Index> copies = vertices_on(file, link.dimension, link.entity, is_vertex);
  const std::set<Index> originals = vertices_on(file, link.dimension, link.original, is_vertex);
  if (!link.lists_pairs && (copies.empty() || originals.empty())) return {};
  for (const auto& pair : pairs) copies.erase(pair.first);
  if (copies.empty() || originals.empty()) return pairs;
  if (link.transformation.size() != PeriodicLink::transformation_entries ||
      !pair_by_place(file, link.transformation, copies, originals, pairs)) {
    throw InputError("{} leaves nodes without a partner. Both sides need the same mesh.", name_of(file, link));
  }
  return pairs;
}

void add_link(const MshFile& file, int link, const std::vector<double>& motion, const Pairs& pairs,
              Periodicity& periodicity) {
  for (const auto& [copy, original] : pairs) periodicity.add(link, copy, original);
  if (pairs.empty()) return;
  const PeriodicLink& stated = file.periodic_links[link];
  if (const std::optional<Matrix3> rotation = link_rotation(file, stated.dimension + 1, motion, pairs)) {
    periodicity.set_rotation(link, *rotation);
  } else {
    periodicity.vector_refusal = fmt::format(
        "the periodic link from entity {} to {} is neither a shift nor a rotation.", stated.original, stated.entity);
  }
}

// Its corners in ascending order, and then the padding.
Key sorted(Key face) {
  std::ranges::sort(face, std::less<std::uint64_t>());
  return face;
}

// Finds the sides of links that name no nodes. Such a side is the outer faces that a motion takes onto outer faces, if
// the file's links of points and curves bear that out by naming all its corners.
class SideFinder {
 public:
  SideFinder(const MshFile& file, int dimension) : file_(file) {
    std::vector<Key> faces;
    for (const ElementBlock& block : file.blocks) {
      if (block.dimension() != dimension) continue;
      for (std::size_t at = 0; at < block.nodes.size(); at += block.type->nodes.size()) {
        for (const std::vector<int>& corners : dimension == 3 ? block.type->shape->faces : block.type->shape->edges) {
          Key face{-1, -1, -1, -1};
          std::ranges::transform(corners, face.begin(), [&](int corner) { return block.nodes[at + corner]; });
          faces.push_back(sorted(face));
        }
      }
    }
    std::ranges::sort(faces);
    for (const Key& face : faces) {
      if (std::ranges::equal_range(faces, face).size() > 1) continue;
      outer_faces_.insert(face);
      for (const GlobalIndex vertex : face) {
        if (vertex >= 0) outer_vertices_.insert(static_cast<Index>(vertex));
      }
    }
    for (const PeriodicLink& link : file.periodic_links) {
      for (const auto& [copy, original] : link.pairs) linked_.insert({copy, original});
      if (link.dimension >= dimension - 1 || link.pairs.empty()) continue;
      const Point &to = file.nodes[link.pairs[0].first], &from = file.nodes[link.pairs[0].second];
      const std::vector<double> shift{1, 0, 0, to[0] - from[0], 0, 1, 0, to[1] - from[1],
                                      0, 0, 1, to[2] - from[2], 0, 0, 0, 1};
      motions_.insert(link.transformation.size() == shift.size() ? link.transformation : shift);
    }
  }

  // Those of the links of points and curves.
  const std::set<std::vector<double>>& motions() const { return motions_; }

  // Joins the sides, and returns false if there are none that are not joined already.
  bool join(const std::vector<double>& motion, int link, Periodicity& periodicity) const {
    Pairs pairs;
    pair_by_place(file_, motion, outer_vertices_, outer_vertices_, pairs);
    const std::map<GlobalIndex, GlobalIndex> originals(pairs.begin(), pairs.end());
    std::map<GlobalIndex, int> faces_at;  // By the vertices of the copy.
    for (const Key& face : outer_faces_) {
      if (!std::ranges::all_of(face, [&](GlobalIndex vertex) { return vertex < 0 || originals.contains(vertex); }))
        continue;
      Key image = face;
      for (GlobalIndex& vertex : image) vertex = vertex < 0 ? vertex : originals.at(vertex);
      if (sorted(image) == face || !outer_faces_.contains(sorted(image)) || !periodicity.images(face).empty()) continue;
      for (const GlobalIndex vertex : face) ++faces_at[vertex];
    }
    faces_at.erase(-1);
    const auto is_linked = [&](const auto& entry) { return linked_.contains(entry.first); };
    const auto is_stray_corner = [&](const auto& entry) { return entry.second == 1 && !is_linked(entry); };
    if (std::ranges::none_of(faces_at, is_linked) || std::ranges::any_of(faces_at, is_stray_corner)) return false;
    std::erase_if(pairs, [&](const auto& pair) { return !faces_at.contains(pair.first); });
    add_link(file_, link, motion, pairs, periodicity);
    return true;
  }

 private:
  const MshFile& file_;
  std::set<Key> outer_faces_;
  std::set<Index> outer_vertices_;
  std::set<GlobalIndex> linked_;
  std::set<std::vector<double>> motions_;
};

// There must be just one pair of sides for each of these links, or what they mean would be a guess.
void join_unnamed_sides(const MshFile& file, int dimension, const std::vector<int>& links, Periodicity& periodicity) {
  const SideFinder finder(file, dimension);
  const auto refusal = [&](int link) {
    return InputError(
        "{} lists no nodes, and the links of its corners do not tell them. Put both entities into physical groups, or "
        "save in version 4.1.",
        name_of(file, file.periodic_links[link]));
  };
  std::vector<int> without_motion;
  for (const int link : links) {
    const std::vector<double>& motion = file.periodic_links[link].transformation;
    if (motion.size() != PeriodicLink::transformation_entries) {
      without_motion.push_back(link);
    } else if (!finder.join(motion, link, periodicity)) {
      throw refusal(link);
    }
  }
  if (without_motion.empty()) return;
  std::size_t found = 0;
  for (const std::vector<double>& motion : finder.motions()) {
    if (finder.join(motion, without_motion[found % without_motion.size()], periodicity)) ++found;
  }
  if (found != without_motion.size()) throw refusal(without_motion.front());
}

}  // namespace

Periodicity periodicity_of(const MshFile& file, int dimension) {
  if (file.periodic_links.empty()) return {};
  std::vector<bool> is_vertex(file.nodes.size());
  for (const ElementBlock& block : file.blocks) {
    if (block.dimension() == dimension) add_corners(block, [&](Index node) { is_vertex[node] = true; });
  }
  Periodicity periodicity;
  std::vector<int> unnamed;
  for (int number = 0; number < std::ssize(file.periodic_links); ++number) {
    const PeriodicLink& link = file.periodic_links[number];
    if (link.dimension != dimension - 1) continue;
    const std::optional<Pairs> pairs = all_pairs(file, link, is_vertex);
    if (!pairs) unnamed.push_back(number);
    if (pairs) add_link(file, number, link.transformation, *pairs, periodicity);
  }
  if (!unnamed.empty()) join_unnamed_sides(file, dimension, unnamed, periodicity);
  return periodicity;
}

}  // namespace kiln::internal::gmsh
