#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/index.hpp"

namespace kiln {

namespace internal {
struct MeshData;
}

/// A vertex, edge, face or the inside of one of this rank's elements.
///
/// An element has 3^dimension entities, numbered like the nodes of degree 2: the sum over directions d of 3^d times 0
/// (at the lower end), 1 (along it) or 2 (at the upper end). In a triangle or tetrahedron, an entity's number is one
/// less than the sum of 2^corner over its corners. A prism or a pyramid has its vertices, edges, faces and inside in
/// turn.
struct ElementPart {
  Index element;
  int entity;
};

/// A named set of elements, faces, edges or vertices. All ranks list the same groups, each with its own share of parts.
struct Group {
  std::string name;  ///< Empty if it has only a number.
  int number = 0;
  int dimension = 0;
  std::vector<ElementPart> parts;  ///< Over all ranks, each entity of the group stands once.
  /// Internal: the file gave only nodes. Unless they make up outer faces, the dimension is 0 whatever the parts are.
  bool is_node_set = false;
};

/// Its name, or else its number.
std::string name_of(const Group& group);

/// One rank's share of an unstructured mesh, whose cells may have several shapes: a cheap, shared, unchanging handle.
/// Every element has a positive Jacobian.
class Mesh {
 public:
  explicit Mesh(std::shared_ptr<const internal::MeshData> data);

  const Communicator& communicator() const;
  int dimension() const;
  /// Whether all elements, on all ranks, are lines, quadrilaterals or hexahedra.
  bool has_only_cubes() const;
  /// Whether they are all triangles or all tetrahedra.
  bool has_only_simplices() const;
  /// The degree of the elements' maps.
  int geometry_degree() const;

  Index elements() const;
  /// Elements before this number touch only entities that this rank owns, and none across a rotating link. The rest
  /// need the halo.
  Index interior_elements() const;
  GlobalIndex global_elements() const;
  /// [element], from 0 to global_elements() - 1 over all ranks.
  std::span<const GlobalIndex> element_ids() const;

  /// Where the element's nodes of geometry_degree() lie: [node][dimension], with x fastest.
  std::span<const double> nodes(Index element) const;
  /// Bit n is set if the element owns its entity n. Each entity has one owner, whatever the partition.
  std::uint32_t owned_entities(Index element) const;

  const std::vector<Group>& groups() const;
  /// A group of elements, by name or number; "all" is the whole mesh. An unknown name is an error that lists the names.
  const Group& region(const std::string& name) const;
  /// A group of faces; "all" is every outer face.
  const Group& boundary(const std::string& name) const;
  /// A group of any dimension, looking at faces first.
  const Group& group(const std::string& name) const;

  const internal::MeshData& data() const { return *data_; }

 private:
  std::shared_ptr<const internal::MeshData> data_;
};

}  // namespace kiln
