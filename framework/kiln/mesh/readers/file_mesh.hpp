// What a mesh file says, whatever its format.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "kiln/mesh/mesh.hpp"
#include "kiln/mesh/readers/element_types.hpp"
#include "kiln/mesh/topology/entity_keys.hpp"

namespace kiln::internal {

using Place = std::array<double, 3>;

/// Elements of one type.
struct ElementBlock {
  int dimension() const { return type->shape->dimension; }
  Index size() const { return static_cast<Index>(tags.size()); }
  std::span<const Index> nodes_of(Index element) const {
    return std::span(nodes).subspan(element * type->nodes.size(), type->nodes.size());
  }

  /// Calls visit(element, group) for each element of each group.
  void for_each_member(const auto& visit) const {
    for (Index element = 0; element < size(); ++element) {
      for (const int group : groups) visit(element, group);
    }
    for (const auto& [element, group] : members) visit(element, group);
  }

  const ElementType* type = nullptr;
  std::vector<GlobalIndex> tags;               ///< [element]: numbers in the file.
  std::vector<Index> nodes;                    ///< [element][node], as places in FileMesh::nodes.
  std::vector<int> groups;                     ///< Those that hold the whole block, as places in FileMesh::groups.
  std::vector<std::pair<Index, int>> members;  ///< An element, and another group that holds it.
};

/// An element of a FileMesh.
struct ElementPlace {
  int block;
  Index element;

  auto operator<=>(const ElementPlace&) const = default;
};

struct FileMesh {
  /// Of its highest elements, which are the mesh. The others only mark groups.
  int dimension() const;
  bool has(CellKind kind) const;
  const ReferenceCell& shape_of(ElementPlace place) const { return *blocks[place.block].type->shape; }

  std::string name;
  std::vector<Place> nodes;
  std::vector<ElementBlock> blocks;
  std::vector<Group> groups;  ///< Without parts.
  Periodicity periodicity;    ///< Of the file's nodes.
};

/// Refuses surfaces and lines that need more coordinates than they have dimensions. The advice ends the message.
void require_full_dimension(const FileMesh& file, std::string_view advice);

}  // namespace kiln::internal
