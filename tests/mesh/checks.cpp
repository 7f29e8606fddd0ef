#include "tests/mesh/checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "kiln/basis/basis.hpp"
#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/numbering.hpp"

namespace kiln::testing {
namespace {

using internal::Numbering;

struct Sighting {
  GlobalIndex id;
  std::array<Size, 3> place;  // In millionths.
};

std::array<Size, 3> rounded(const std::vector<double>& x, const std::vector<double>& periods) {
  std::array<Size, 3> place{};
  for (std::size_t d = 0; d < x.size(); ++d) {
    place[d] = static_cast<Size>(std::floor(1e6 * x[d] + 0.4321));
    if (d < periods.size() && periods[d] > 0) place[d] %= std::llround(1e6 * periods[d]);
  }
  return place;
}

std::vector<Sighting> sightings(const Mesh& mesh, int degree, const Numbering& numbering,
                                const std::vector<double>& periods) {
  const int dimension = mesh.dimension();
  const auto resamplings = mesh.data().geometry_to_nodes(degree);
  std::vector<Sighting> seen;
  std::vector<double> x(numbering.width * dimension), work;
  for (Index e = 0; e < mesh.elements(); ++e) {
    const internal::Resampling& to_nodes = resamplings[mesh.data().kind(e)];
    to_nodes.apply(dimension, mesh.nodes(e).data(), x.data(), work);
    for (Size n = 0; n < to_nodes.points(); ++n) {
      const std::vector<double> place(x.begin() + n * dimension, x.begin() + (n + 1) * dimension);
      seen.push_back({numbering.global_ids.at(numbering.of_element(e)[n]), rounded(place, periods)});
    }
  }
  const std::vector<double> own = node_coordinates(mesh, degree, numbering);
  for (Index n = 0; n < numbering.owned; ++n) {
    std::vector<double> place(dimension);
    for (int d = 0; d < dimension; ++d) place[d] = own[d * numbering.owned + n];
    seen.push_back({numbering.global_ids[n], rounded(place, periods)});
  }
  return mesh.communicator().all_gather(seen);
}

std::vector<GlobalIndex> sorted_over_ranks(const Mesh& mesh, const std::vector<GlobalIndex>& mine) {
  std::vector<GlobalIndex> all = mesh.communicator().all_gather(mine);
  std::ranges::sort(all);
  return all;
}

std::vector<GlobalIndex> part_keys(const Mesh& mesh, const Group& group) {
  std::vector<GlobalIndex> keys;
  keys.reserve(group.parts.size());
  for (const auto [element, entity] : group.parts) keys.push_back(27 * mesh.element_ids()[element] + entity);
  return sorted_over_ranks(mesh, keys);
}

std::vector<GlobalIndex> ids_on(const Mesh& mesh, const Numbering& numbering, const Group& group) {
  std::vector<GlobalIndex> ids;
  for (const Index n : nodes_on(mesh, 3, numbering, group)) ids.push_back(numbering.global_ids[n]);
  return sorted_over_ranks(mesh, ids);
}

}  // namespace

std::vector<double> position(const Mesh& mesh, Index element, const std::vector<double>& reference) {
  const int dimension = mesh.dimension(), side = mesh.geometry_degree() + 1;
  const BasisTable table = Basis::lobatto(side - 1).at(reference);
  std::vector<double> x(dimension);
  for (Size n = 0; n < power(side, dimension); ++n) {
    double weight = 1;
    for (int d = 0; d < dimension; ++d) weight *= table.values[Size{d} * side + n / power(side, d) % side];
    for (int d = 0; d < dimension; ++d) x[d] += weight * mesh.nodes(element)[n * dimension + d];
  }
  return x;
}

GlobalIndex check_numbering(const Mesh& mesh, int degree, const std::vector<double>& periods) {
  const Numbering numbering = internal::number_nodes(mesh, degree);
  std::map<GlobalIndex, std::array<Size, 3>> place_of;
  std::set<std::array<Size, 3>> places;
  int torn = 0;
  for (const auto& [id, place] : sightings(mesh, degree, numbering, periods)) {
    torn += place_of.try_emplace(id, place).first->second != place ? 1 : 0;
    places.insert(place);
  }
  EXPECT_EQ(internal::EntityCounts::of(mesh).nodes(degree), numbering.global);
  EXPECT_EQ(torn, 0) << "nodes lie in two places";
  EXPECT_EQ(std::ssize(places), numbering.global);

  const auto own =
      sorted_over_ranks(mesh, {numbering.global_ids.begin(), numbering.global_ids.begin() + numbering.owned});
  EXPECT_EQ(std::ssize(own), numbering.global);
  EXPECT_TRUE(own.front() == 0 && own.back() == numbering.global - 1 && std::ranges::adjacent_find(own) == own.end());

  const Size size = numbering.width;
  for (Index e = 0; e < mesh.elements(); ++e) {
    const Index highest = std::ranges::max(std::span(numbering.element_nodes).subspan(e * size, size));
    // At a low degree, an edge or a face that another rank owns has no node.
    if (e < mesh.interior_elements() || degree > (mesh.has_only_cubes() ? 1 : 2)) {
      EXPECT_EQ(highest < numbering.owned, e < mesh.interior_elements());
    }
  }
  return numbering.global;
}

void expect_same_mesh(const Mesh& shared, const Mesh& whole) {
  EXPECT_EQ(shared.global_elements(), whole.elements());
  EXPECT_EQ(fingerprint(shared), fingerprint(whole));
  const Numbering here = internal::number_nodes(shared, 3), there = internal::number_nodes(whole, 3);
  const Size size = here.width;
  int differences = 0;
  for (Index e = 0; e < shared.elements(); ++e) {
    const auto id = static_cast<Index>(shared.element_ids()[e]);
    differences += std::ranges::equal(shared.nodes(e), whole.nodes(id)) ? 0 : 1;
    for (Size n = 0; n < size; ++n) {
      differences += here.global_ids[here.element_nodes[e * size + n]] != there.element_nodes[id * size + n] ? 1 : 0;
    }
  }
  EXPECT_EQ(differences, 0);
  EXPECT_EQ(part_keys(shared, shared.boundary("all")), part_keys(whole, whole.boundary("all")));
  ASSERT_EQ(shared.groups().size(), whole.groups().size());
  for (std::size_t g = 0; g < whole.groups().size(); ++g) {
    EXPECT_EQ(part_keys(shared, shared.groups()[g]), part_keys(whole, whole.groups()[g]));
    EXPECT_EQ(ids_on(shared, here, shared.groups()[g]), ids_on(whole, there, whole.groups()[g]));
  }
}

std::array<std::array<int, 3>, 8> rotated_corners(int rotation) {
  // The first axis goes to any of six directions, the second to any of the four across it, and the third follows.
  std::array<std::array<int, 3>, 3> axes{};
  const int first = rotation / 8;
  axes[0][first] = rotation % 2 == 0 ? 1 : -1;
  axes[1][(first + 1 + rotation / 4 % 2) % 3] = rotation / 2 % 2 == 0 ? 1 : -1;
  for (int d = 0; d < 3; ++d) {
    axes[2][d] = axes[0][(d + 1) % 3] * axes[1][(d + 2) % 3] - axes[0][(d + 2) % 3] * axes[1][(d + 1) % 3];
  }
  std::array<std::array<int, 3>, 8> corners{};
  for (int c = 0; c < 8; ++c) {
    for (int d = 0; d < 3; ++d) {
      for (int a = 0; a < 3; ++a) corners[c][d] += axes[a][d] * (c >> a & 1) + (axes[a][d] < 0 ? 1 : 0);
    }
  }
  return corners;
}

Size count_parts(const Mesh& mesh, const Group& group) {
  return mesh.communicator().sum<Size>(std::ssize(group.parts));
}

std::vector<std::vector<double>> places_on(const Mesh& mesh, int degree, const Group& group) {
  const Numbering numbering = internal::number_nodes(mesh, degree);
  const std::vector<double> coordinates = node_coordinates(mesh, degree, numbering);
  std::vector<std::vector<double>> places;
  for (const Index n : nodes_on(mesh, degree, numbering, group)) {
    places.emplace_back();
    for (int d = 0; d < mesh.dimension(); ++d) places.back().push_back(coordinates[d * numbering.owned + n]);
  }
  return places;
}

}  // namespace kiln::testing
