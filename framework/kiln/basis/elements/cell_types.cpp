#include "kiln/basis/elements/cell_types.hpp"

namespace kiln::internal {

void CellTypes::add(const CellType& cell) {
  if (!has(cell.kind)) types_.insert(std::ranges::lower_bound(types_, cell.kind, {}, &CellType::kind), &cell);
}

std::string CellTypes::plural() const {
  std::string text;
  for (const CellType* cell : types_)
    text += (text.empty() ? "" : cell == types_.back() ? " and " : ", ") + cell->plural;
  return text;
}

}  // namespace kiln::internal
