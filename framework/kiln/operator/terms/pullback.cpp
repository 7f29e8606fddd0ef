#include "kiln/operator/terms/pullback.hpp"

#include <algorithm>

#include "kiln/operator/terms/operator_state.hpp"

namespace kiln::internal {
namespace {

// As in the kernel.
constexpr int plain_argument = -1, steady_argument = -2;

bool has_vector(const Field& field, const Vector& vector) { return field.vector && field.vector->shares_with(vector); }

std::optional<Term> pulled_back(const Term& term, const std::shared_ptr<Vector>& u, const Vector* known) {
  const Field absent{Field::Kind::absent};
  Term back = term;
  back.inputs.clear();
  back.outputs.clear();
  if (term.adaptor != Adaptor::integrand) {
    if (term.output_space() == nullptr) return {};
    for (const Field& output : term.outputs) back.inputs.push_back(output.is_active() ? output : absent);
  }
  function::Pullback& pullback = back.pullback.emplace(static_cast<int>(back.inputs.size()));
  for (Field input : term.inputs) {
    const bool varies = known == nullptr ? input.is_active() : has_vector(input, *known);
    const bool is_unknown = input.is_active();
    // The unknown is always a dual number, so that a form can add other terms to its own.
    pullback.first_columns.push_back(varies ? pullback.columns : is_unknown ? steady_argument : plain_argument);
    back.outputs.emplace_back(varies ? input : absent).vector.reset();
    if (varies) {
      pullback.columns +=
          input.space->components() * (input.kind == Field::Kind::gradient ? input.space->dimension() : 1);
    }
    if (is_unknown) input.vector = u;
    back.inputs.push_back(std::move(input));
  }
  return pullback.columns > 0 ? std::optional(back) : std::nullopt;
}

}  // namespace

std::vector<Term> pulled_back(const std::vector<Term>& terms, const Vector& u, const Vector* known) {
  const auto state = std::make_shared<Vector>(u.share());
  std::vector<Term> all;
  for (const Term& term : terms) {
    if (std::optional<Term> back = pulled_back(term, state, known)) all.push_back(std::move(*back));
  }
  return all;
}

void apply_once(std::vector<Term> terms, const Clock& clock, const Vector& x, Vector& y) {
  if (terms.empty()) return;
  Operator::State once{.terms = std::move(terms), .clock = clock};
  once.prepare();
  once.ports.connect_agreed(x, y);
  once.run();
}

bool reads(const std::vector<Term>& terms, const Vector& known) {
  return std::ranges::any_of(terms, [&](const Term& term) {
    return std::ranges::any_of(term.inputs, [&](const Field& input) { return has_vector(input, known); });
  });
}

}  // namespace kiln::internal
