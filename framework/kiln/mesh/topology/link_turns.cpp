#include "kiln/mesh/topology/link_turns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace kiln::internal {
namespace {

// Follows the links from the entity of an owner to all its images, among which is `wanted`.
Turn turn_between(const Periodicity& periodicity, const Key& owned, const Key& wanted) {
  std::vector<std::pair<Key, Matrix3>> orbit{{canonical_form(owned).key, no_rotation}};
  const auto find = [&](const Key& corners) {
    return std::ranges::find(orbit, canonical_form(corners).key, &std::pair<Key, Matrix3>::first);
  };
  std::vector<Equation> agreements;  // Two ways to one image must give one vector.
  for (std::size_t next = 0; next < orbit.size(); ++next) {
    for (const auto& [link, corners] : periodicity.images(orbit[next].first)) {
      const Matrix3 rotation = product(periodicity.rotation(link), orbit[next].second);
      const auto known = find(corners);
      if (known == orbit.end()) {
        orbit.emplace_back(canonical_form(corners).key, rotation);
        continue;
      }
      for (int row = 0; row < 3; ++row) {
        Equation& equation = agreements.emplace_back();
        for (int c = 0; c < 3; ++c) equation[c] = rotation[row][c] - known->second[row][c];
      }
    }
  }
  return {find(wanted)->second, completion_of(agreements)};
}

TurnNumber number_of(const Turn& turn, MeshData& data) {
  const auto is_same = [&](const Turn& other) {
    return is_near(other.rotation, turn.rotation) && is_near(other.completion, turn.completion);
  };
  const auto number = std::ranges::find_if(data.turns, is_same) - data.turns.begin();
  if (number > std::numeric_limits<TurnNumber>::max()) {
    throw InputError("The periodic links of {} make more than {} different rotations.", data.source, number - 1);
  }
  if (number == std::ssize(data.turns)) {
    data.turns.push_back(turn);
    // A way round that ends unrotated must not pass for a rotation.
    if (is_near(turn.rotation, no_rotation)) data.turns.back().rotation = no_rotation;
  }
  return static_cast<TurnNumber>(number);
}

using Edges = std::array<std::array<double, 3>, 2>;

// The edges that leave a face's first corner, from how the face lies in an element.
Edges edges_of(const MeshData& data, Index element, Alignment face) {
  const CellType& cell = data.cell(element);
  const auto corner = [&](int k) {
    return &data.nodes[element][cell.corner_node(face.corner_in_owner(k), data.geometry_degree) * data.dimension];
  };
  Edges edges{};
  for (int a = 0; a + 1 < data.dimension; ++a) {
    for (int d = 0; d < data.dimension; ++d) edges[a][d] = corner(1 + a)[d] - corner(0)[d];
  }
  return edges;
}

struct FaceComparison {
  bool is_misplaced = false, is_misshapen = false;

  void add(const Edges& seen, const Edges& owned, const Matrix3& rotation) {
    // A map's constants, such as an angle, may be typed with few digits.
    constexpr double tolerance = 1e-4;
    const auto dot = [](const auto& a, const auto& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    for (int a = 0; a < 2; ++a) {
      const double length = std::sqrt(dot(owned[a], owned[a]));
      for (int d = 0; d < 3; ++d)
        is_misplaced |= std::abs(seen[a][d] - dot(rotation[d], owned[a])) > tolerance * length;
      for (int b = 0; b < 2; ++b) {
        is_misshapen |= std::abs(dot(seen[a], seen[b]) - dot(owned[a], owned[b])) >
                        tolerance * length * std::sqrt(dot(owned[b], owned[b]));
      }
    }
  }
};

}  // namespace

void find_turns(MeshData& data, std::span<const GlobalIndex> corners, const Periodicity& periodicity) {
  if (!data.is_periodic) return;
  data.vector_refusal = periodicity.vector_refusal;
  data.comm.broadcast(data.vector_refusal);
  if (!data.comm.any(periodicity.rotates())) return;
  const auto corners_of = [&](Index e, int entity) {
    return entity_corners(data.cell(e), data.corners_in(corners, e), entity);
  };
  data.comm.agree([&] {
    data.set_turns({Turn{}});
    for (Index e = 0; e < data.elements; ++e) {
      for (int entity = 0; entity < data.cell(e).entity_count(); ++entity) {
        if (entity == data.cell(e).inside || periodicity.images(corners_of(e, entity)).empty()) continue;
        const EntityOwner link = data.link(e, entity);
        const Key owned = corners_of(link.owner, link.alignment.entity());
        data.turn_numbers[e][entity] = number_of(turn_between(periodicity, owned, corners_of(e, entity)), data);
      }
    }
  });
  data.comm.broadcast(data.turns);
}

bool has_stale_turns(const MeshData& data) {
  struct Face {
    GlobalIndex owner;
    Alignment alignment;
    int turn;
    Edges edges;
  };
  FaceComparison found;
  const auto compare = [&](Index owner, const Face& face) {
    found.add(face.edges, edges_of(data, owner, face.alignment),
              face.turn == 0 ? no_rotation : data.turns[face.turn].rotation);
  };
  std::vector<std::vector<Face>> outgoing(data.comm.size());
  for (Index e = 0; e < data.elements; ++e) {
    for (const int entity : data.cell(e).faces) {
      const auto [owner, alignment] = data.link(e, entity);
      Face face{0, alignment, data.turn(e, entity), edges_of(data, e, Alignment(data.kind(e), entity))};
      if (owner < data.elements) {
        compare(owner, face);
      } else {
        face.owner = data.ghosts[owner - data.elements].id;
        outgoing[data.ghosts[owner - data.elements].rank].push_back(face);
      }
    }
  }
  for (const std::vector<Face>& faces : data.comm.all_to_all(outgoing)) {
    for (const Face& face : faces) compare(data.find(face.owner), face);
  }
  const bool is_misplaced = data.comm.any(found.is_misplaced), is_misshapen = data.comm.any(found.is_misshapen);
  return is_misplaced && (!data.turns.empty() || !is_misshapen);
}

}  // namespace kiln::internal
