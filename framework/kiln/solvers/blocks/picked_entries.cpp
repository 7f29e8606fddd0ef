#include "kiln/solvers/blocks/picked_entries.hpp"

#include <algorithm>

#include "kiln/linalg/loop.hpp"

namespace kiln::internal {

PickedEntries::PickedEntries(const std::vector<LinearTerm*>& terms) {
  for (LinearTerm* term : terms) {
    const Term& of = term->term();
    terms_.push_back({term, {of, of.outputs}, {of, of.inputs}, std::vector(term->pattern().places.size(), -1)});
  }
}

int PickedEntries::pick(const Line& row, const Line& column) {
  int place = -1;
  for (auto& [term, rows, columns, places] : terms_) {
    const auto r = rows.find(row.field, row.component, row.part);
    const auto c = columns.find(column.field, column.component, column.part);
    if (!r || !c || term->pattern().places[*r * columns.size + *c] < 0) continue;
    int& own = places[*r * columns.size + *c];
    if (place < 0) place = own < 0 ? count_++ : own;
    own = place;
  }
  return place;
}

Vector PickedEntries::values() const {
  const Term& first = terms_.front().term->term();
  const Domain& domain = *first.domain;
  const Size points = domain.padded_items() * point_count(domain.cell(), domain.item_kind(), first.quadrature);
  Vector sum(domain.runtime(), points * numbers(), "stored tangent"), part = like(sum, "stored tangent");
  sum.zero();
  // The first term is stored in the sum itself, so that mostly `part` takes no memory.
  Vector* target = &sum;
  for (const Picked& picked : terms_) {
    if (std::ranges::max(picked.places) < 0) continue;
    if (target == &part) part.zero();
    const std::shared_ptr<void> borrowed(inout(*target), [](void*) {});
    picked.term->fill({.precision = Precision::full,
                       .interleave = Target::of(domain.runtime().device()).lanes,
                       .pattern = {picked.places, numbers()},
                       .values = borrowed,
                       .is_by_number = true});
    if (target == &part) axpby(1, part, 1, sum);
    target = &part;
  }
  return sum;
}

}  // namespace kiln::internal
