// Materials and boundaries: entries of a deck whose keys name groups of the mesh. Everything here is collective.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/deck/formulas.hpp"
#include "kiln/driver/job.hpp"
#include "kiln/operator/constraints.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln {

/// The entries of `materials`, which together must cover each element once.
std::vector<DeckValue> materials_of(const Job& job);

/// The entries of `boundaries`, which must name groups of the mesh.
std::vector<DeckValue> boundaries_of(const Job& job);

/// Refuses a boundary that has more than one of these keys.
void at_most_one_of(const DeckValue& boundary, const std::vector<std::string>& keys);

/// For an entry of `boundaries` that may have a `side`: refuses a wrong one. Warns if an inner surface has none, though
/// one of the loads differs between its sides, or `is_one_sided` says that something else does.
void check_side(const Job& job, const DeckValue& boundary, const std::vector<Expression>& loads,
                bool is_one_sided = false);

/// Where a material meets a region or boundary; nothing if it does not. `blamed` names the region.
std::optional<Over> overlap(const Job& job, const DeckValue& material, Over over, const DeckValue& blamed);

/// One expression a component: from a list, or by the components' names, with 0 for those left out.
std::vector<Expression> by_component(const Scope& scope, const DeckValue& value, const std::vector<std::string>& names);

/// Fixes a component on the boundary, if it has the key. The value may depend on position and time.
void fix(const Job& job, Constraints& constraints, const DeckValue& boundary, const DeckValue& value,
         int component = 0);

/// The nodal values of one expression a component.
Vector initial_state(const Space& space, const std::vector<Expression>& components);

/// Sums term(item) over a list that is not empty.
template <class Item, class Term>
auto sum_over(const std::vector<Item>& items, const Term& term) {
  if (items.empty()) throw InputError("sum_over needs at least one item.");
  const auto term_of = [&](const Item& item) {
    try {
      return term(item);
    } catch (const internal::TooManyNumbers& error) {
      if constexpr (std::is_same_v<Item, DeckValue>) item.fail("{}", error.what());
      throw;
    }
  };
  auto sum = term_of(items.front());
  for (std::size_t k = 1; k < items.size(); ++k) sum += term_of(items[k]);
  return sum;
}

}  // namespace kiln
