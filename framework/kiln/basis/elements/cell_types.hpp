// The types of cell that one mesh has, and tables with an entry for each.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "kiln/basis/elements/cell_type.hpp"

namespace kiln::internal {

/// A set of types of one dimension, from the smallest to the largest.
class CellTypes {
 public:
  CellTypes() = default;
  explicit CellTypes(const CellType& only) : types_{&only} {}

  void add(const CellType& cell);

  auto begin() const { return types_.begin(); }
  auto end() const { return types_.end(); }
  /// The type with the most corners, entities and nodes. Arrays with a row for each element are as wide as it needs.
  const CellType& largest() const { return *types_.back(); }

  bool is_mixed() const { return types_.size() > 1; }
  /// Whether all are lines, quadrilaterals or hexahedra.
  bool are_products() const { return !is_mixed() && largest().is_product; }
  bool has(CellKind kind) const { return std::ranges::count(types_, kind, &CellType::kind) > 0; }
  /// "tetrahedra, pyramids and hexahedra"
  std::string plural() const;

 private:
  std::vector<const CellType*> types_;
};

/// A value for each of some types.
template <class T>
class PerCell {
 public:
  /// From make(const CellType&).
  template <class Make>
  PerCell(const CellTypes& cells, const Make& make) {
    for (const CellType* cell : cells) {
      places_.at(static_cast<int>(cell->kind)) = static_cast<int>(values_.size());
      values_.push_back(make(*cell));
    }
  }

  const T& operator[](CellKind kind) const { return values_[places_[static_cast<int>(kind)]]; }
  T& operator[](CellKind kind) { return values_[places_[static_cast<int>(kind)]]; }

  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

 private:
  std::vector<T> values_;
  std::array<int, cell_kinds> places_{};
};

template <class Make>
PerCell(const CellTypes&, const Make&) -> PerCell<std::invoke_result_t<Make, const CellType&>>;

/// Fills what a smaller cell leaves of its row with copies of its first node, which has `per_node` entries. Loops over
/// whole arrays then need not know the cells.
template <class T>
void pad_row(std::span<T> row, Size nodes, Size per_node = 1) {
  for (Size i = nodes * per_node; i < std::ssize(row); ++i) row[i] = row[i % per_node];
}

}  // namespace kiln::internal
