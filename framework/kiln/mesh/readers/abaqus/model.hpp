// The nodes, elements and sets of an input file, while it is read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kiln/mesh/readers/abaqus/element_names.hpp"
#include "kiln/mesh/readers/file_mesh.hpp"
#include "kiln/mesh/readers/node_table.hpp"

namespace kiln::internal::abaqus {

/// Nodes and elements are numbered apart, and so are their sets.
enum Item { node, element };

struct Set {
  void add(Index member);
  /// Sorts the members, and drops repeated ones.
  void tidy();

  std::string name;            ///< After its instance's name and a dot.
  std::vector<Index> members;  ///< Places in FileMesh::nodes or Model::elements.
  bool is_internal = false;    ///< Abaqus/CAE made it.
  bool is_in_surface = false;
  std::size_t tidied = 0;  ///< How many members it had when it was last tidy.
};

/// An instance's own numbers.
struct Scope {
  const TagTable& table(Item item) const { return item == node ? nodes : elements; }

  std::string prefix;  ///< Of its sets' names.
  NodeTable nodes;
  TagTable elements;
  std::array<std::vector<Size>, 2> tags;  ///< [item]: all that are defined, in ascending order.
};

struct Model {
  /// Stands for an element that is no part of the body.
  static constexpr ElementPlace left_out{-1, 0};

  /// Names are the same in any case, so all sets and surfaces of one name get the spelling that came first.
  const std::string& spelling(const std::string& name);
  /// Makes the set if it is new.
  Set& set(Item item, const std::string& name);
  /// Null if there is none.
  Set* find_set(Item item, const std::string& name);

  FileMesh file;
  std::vector<ElementKind> kinds;  ///< [block]
  std::vector<ElementPlace> elements;
  std::map<std::string, Scope> scopes;             ///< By the instance's name in capitals.
  std::array<std::map<std::string, Set>, 2> sets;  ///< [item], by name in capitals.
  std::array<std::vector<Set*>, 2> sets_in_order;  ///< [item]
  std::map<std::string, std::string> spellings;    ///< By name in capitals.
};

}  // namespace kiln::internal::abaqus
