#include "kiln/solvers/blocks/elimination.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "kiln/operator/terms/linear_term.hpp"

namespace kiln::internal {
namespace {

/// Whether a term has entries for these fields that take so many derivatives: 0, 1 or 2.
bool couples(LinearTerm& linear, const std::string& row, const std::string& column, int derivatives) {
  const TangentSide rows(linear.term(), linear.term().outputs), columns(linear.term(), linear.term().inputs);
  for (int part = std::max(derivatives - 1, 0); part <= std::min(derivatives, 1); ++part) {
    const auto r = rows.find(row, 0, part), c = columns.find(column, 0, derivatives - part);
    if (r && c && linear.pattern().places[*r * columns.size + *c] >= 0) return true;
  }
  return false;
}

}  // namespace

std::vector<FieldRole> elimination_order(const Jacobian& jacobian) {
  const Space& space = jacobian.space();
  const std::vector<LinearTerm*> terms = jacobian.terms();
  const auto any_couples = [&](const std::string& row, const std::string& column, int derivatives) {
    return std::ranges::any_of(terms, [&](LinearTerm* term) {
      return !term->term().domain->has_faces() && couples(*term, row, column, derivatives);
    });
  };
  std::vector<FieldRole> roles;
  for (const NamedSpace& field : space.fields()) {
    FieldRole& role = roles.emplace_back(field.name, any_couples(field.name, field.name, 2));
    for (std::size_t t = 0; t < terms.size(); ++t) {
      const auto has = [&](int derivatives) { return couples(*terms[t], role.name, role.name, derivatives); };
      if (has(0) || has(1) || has(2)) role.terms.push_back(t);
    }
  }
  std::ranges::stable_sort(roles, std::greater(), [&](const FieldRole& role) {
    return std::tuple(role.is_stiff, !role.terms.empty(), space.field(role.name).components());
  });
  for (auto role = roles.begin(); role != roles.end(); ++role) {
    if (space.field(role->name).components() > 1) continue;
    for (auto earlier = roles.begin(); earlier != role; ++earlier) {
      if (any_couples(role->name, earlier->name, 1) && any_couples(earlier->name, role->name, 1)) {
        role->eliminated.push_back(earlier->name);
      }
    }
  }
  return roles;
}

}  // namespace kiln::internal
