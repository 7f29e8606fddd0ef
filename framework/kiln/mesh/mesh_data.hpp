#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/basis/elements/element.hpp"
#include "kiln/mesh/host_rows.hpp"
#include "kiln/mesh/mesh.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "kiln/mesh/topology/turns.hpp"

namespace kiln::internal {

constexpr Size max_elements_per_rank = Size{1} << 27;

using TurnNumber = std::uint8_t;

/// An element of another rank that owns an entity of one of this rank's.
struct GhostElement {
  GlobalIndex id;
  int rank;
};

/// An entity's link to its owner: the element with the lowest id that touches it.
struct EntityOwner {
  Index owner;  ///< An element of this rank, or `elements` + i for ghosts[i].
  Alignment alignment;
};

/// One rank's elements. Entities have no numbers of their own: each is known by its owner, so that numbering nodes and
/// refining need no search. Ids ascend among the interior elements, and again among the rest.
///
/// Rows are as wide as the largest type of cell needs. `finish` pads those of smaller cells.
struct MeshData {
  /// Allocates elements, to be filled in by ascending id and then passed to `finish`. They are of the largest type
  /// until `kinds` says otherwise. Collective.
  MeshData(Communicator comm, CellTypes cells, int geometry_degree, Size elements);

  /// Allocates other elements of the same mesh, with its groups but none of their parts. Collective.
  MeshData like(Size count) const { return like(count, cells); }
  MeshData like(Size count, const CellTypes& other_cells) const;

  CellKind kind(Size element) const { return kinds[element][0]; }
  const CellType& cell(Size element) const { return CellType::of(kind(element)); }
  /// The elements whose nodes `nodes` holds.
  PerCell<Element> geometry() const { return elements_of(cells, geometry_degree); }
  /// From those to the nodes of another degree.
  PerCell<Resampling> geometry_to_nodes(int degree) const;

  /// An element's row of an array of corners, without its padding.
  std::span<const GlobalIndex> corners_in(std::span<const GlobalIndex> corners, Size element) const {
    return corners.subspan(element * cells.largest().corner_count(), cell(element).corner_count());
  }

  EntityOwner link(Index element, int entity) const { return {owners[element][entity], alignments[element][entity]}; }

  /// Once for each entity.
  void set_link(Index element, int entity, EntityOwner link) {
    owners[element][entity] = link.owner;
    alignments[element][entity] = link.alignment;
    if (link.owner == element && link.alignment.entity() == entity) owned[element][0] |= 1U << entity;
  }

  /// Which of `turns` the element sees a vector on the entity through. 0 changes nothing.
  int turn(Index element, int entity) const { return turns.empty() ? 0 : turn_numbers[element][entity]; }
  /// Also allocates their numbers, as zeros.
  void set_turns(std::vector<Turn> all);

  /// The number by which links name a ghost, which is added if it is new.
  Index add_ghost(GhostElement ghost);
  /// This rank's element with the id, which it must have.
  Index find(GlobalIndex id) const;
  /// This rank's elements by ascending id.
  std::vector<Index> by_id() const;
  /// The number by which the user knows an element.
  GlobalIndex label(Index element) const { return labels.empty() ? ids[element][0] : labels[element]; }

  Communicator comm;
  CellTypes cells;  ///< Those that any rank has.
  int dimension, geometry_degree;
  Index elements = 0, interior_elements = 0;
  GlobalIndex global_elements = 0;
  /// Whether elements that share an entity may see it in different places.
  bool is_periodic = false;
  /// See `revolved`.
  bool is_revolved = false;
  /// Empty unless it was made by splitting a file's cells. [CellKind]: the number of those, and of their quadrilateral
  /// faces.
  std::vector<double> unsplit;
  /// Empty unless a periodic link rotates.
  std::vector<Turn> turns;
  /// Why the links cannot join a vector, if they cannot.
  std::string vector_refusal;
  /// What messages call the mesh.
  std::string source;

  HostRows<GlobalIndex> ids;          ///< [element][1]
  HostRows<CellKind> kinds;           ///< [element][1]
  std::vector<GlobalIndex> labels;    ///< [element]: numbers in the file, or empty.
  HostRows<double> nodes;             ///< [element][node][dimension]
  HostRows<Index> owners;             ///< [element][entity]
  HostRows<Alignment> alignments;     ///< [element][entity]
  HostRows<std::uint32_t> owned;      ///< [element][1]
  HostRows<TurnNumber> turn_numbers;  ///< [element][entity], or empty.
  std::vector<GhostElement> ghosts;
  std::unordered_map<GlobalIndex, Index> ghost_numbers;

  std::vector<Group> groups;
  Group everything, outer_faces;
};

/// Refuses a share of a mesh that is past the limit or cannot fit in memory. Collective.
void require_memory(const Communicator& comm, const CellType& largest, int geometry_degree, double elements);

/// Puts the elements that need the halo last, and sorts the groups' parts and drops repeated ones. Collective.
Mesh finish(MeshData data);

/// "(1, 0.5, 2)"
std::string format_point(std::span<const double> point);

}  // namespace kiln::internal
