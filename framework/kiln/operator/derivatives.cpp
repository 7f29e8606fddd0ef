// The part of Operator that differentiates it by other things than its unknown.
#include <algorithm>

#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/operator/terms/pullback.hpp"

namespace kiln {

using internal::Term;

namespace {

Vector zeros_for_output(const Operator::State& state) {
  for (const Term& term : state.terms) {
    if (term.output_space() != nullptr) return term.output_space()->vector("derivative");
  }
  throw InputError("{} has no active output.", state.terms.front().function.name());
}

}  // namespace

bool Operator::depends_on(const Parameter& parameter) const {
  return std::ranges::any_of(state_->terms, [&](const Term& term) { return term.function.depends_on(parameter); }) ||
         std::ranges::any_of(state_->nodal_terms, [&](const NodalTerm& term) { return term.by && term.by(parameter); });
}

bool Operator::depends_on(const Vector& known) const { return internal::reads(state_->terms, known); }

Vector Operator::derivative(const Vector& u, const Parameter& parameter) const {
  std::vector<Term> terms;
  for (Term term : state_->terms) {
    if (!term.function.depends_on(parameter) || term.output_space() == nullptr) continue;
    term.function = term.function.derivative(parameter);
    for (Field& output : term.outputs) {
      if (!output.is_active()) output = {Field::Kind::absent};
    }
    terms.push_back(std::move(term));
  }
  Vector result = zeros_for_output(*state_);
  internal::apply_once(std::move(terms), state_->clock, u, result);
  for (const NodalTerm& term : state_->nodal_terms) {
    if (const NodalTerm::AddTo add_to = term.by ? term.by(parameter) : nullptr) add_to(state_->clock.time, result);
  }
  return result;
}

Vector Operator::transposed_derivative(const Vector& u, const Vector& weights) const {
  Vector result = space().vector("derivative");
  internal::apply_once(internal::pulled_back(state_->terms, u), state_->clock, weights, result);
  return result;
}

Vector Operator::transposed_derivative(const Vector& u, const Vector& weights, const Vector& known) const {
  if (!depends_on(known)) throw InputError("This vector is not that of any of the operator's known fields.");
  Vector result = like(known, "derivative");
  result.zero();
  internal::apply_once(internal::pulled_back(state_->terms, u, &known), state_->clock, weights, result);
  return result;
}

}  // namespace kiln
