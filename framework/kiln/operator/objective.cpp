#include "kiln/operator/objective.hpp"

#include <algorithm>

#include "kiln/operator/sampling/quantity_piece.hpp"
#include "kiln/operator/terms/pullback.hpp"

namespace kiln {

Objective Objective::integral(const Quantity& quantity) {
  Objective objective(Kind::integral);
  objective.quantity_ = quantity;
  return objective;
}

Objective Objective::l2_norm(const Quantity& quantity) {
  Objective objective(Kind::l2_norm);
  objective.quantity_ = quantity;
  return objective;
}

Objective Objective::at(const Quantity& quantity, std::span<const double> point) {
  Objective objective(Kind::point);
  objective.quantity_ = quantity;
  objective.point_.assign(point.begin(), point.end());
  return objective;
}

Objective Objective::dot(const Vector& weights) {
  Objective objective(Kind::dot);
  objective.weights_ = std::make_shared<const Vector>(weights.share());
  return objective;
}

Objective Objective::reaction(const Vector& weights) {
  Objective objective = dot(weights);
  objective.kind_ = Kind::reaction;
  return objective;
}

bool Objective::depends_on(const Parameter& parameter) const {
  return quantity_ && std::ranges::any_of(quantity_->pieces_,
                                          [&](const auto& piece) { return piece->function.depends_on(parameter); });
}

bool Objective::depends_on(const Vector& known) const {
  return quantity_ && std::ranges::any_of(quantity_->pieces_, [&](const auto& piece) {
           return internal::reads(piece->sampling_terms(piece->over, false), known);
         });
}

Quantity Objective::integrand() const {
  return kind_ == Kind::l2_norm ? quantity_->with_functions(&QFunction::squared) : *quantity_;
}

double Objective::factor(const Vector& u, double time) const {
  if (kind_ != Kind::l2_norm) return 1;
  const double norm = quantity_->l2_norm(u, time);
  if (norm == 0) throw SolveError("a norm has no gradient where it is 0. Take the integral of the square.");
  return 1 / (2 * norm);
}

Vector Objective::derivative(const Vector& u, double time, const Vector* known) const {
  Vector result = like(known != nullptr ? *known : u, "derivative");
  result.zero();
  if (kind_ == Kind::dot && known == nullptr) copy(*weights_, result);
  if (kind_ == Kind::point) quantity_->piece_at(point_).add_derivative(point_, u, time, known, result);
  if (kind_ != Kind::integral && kind_ != Kind::l2_norm) return result;

  const Quantity whole = integrand();
  std::vector<internal::Term> terms;
  for (const auto& piece : whole.pieces_) {
    std::ranges::move(piece->sampling_terms(piece->over, false), std::back_inserter(terms));
  }
  internal::apply_once(internal::pulled_back(terms, u, known), {time}, u, result);
  scale(factor(u, time), result);
  return result;
}

double Objective::derivative(const Vector& u, double time, const Parameter& parameter) const {
  if (!depends_on(parameter)) return 0;
  const Quantity slope =
      integrand().with_functions([&](const QFunction& function) { return function.derivative(parameter); });
  return kind_ == Kind::point ? slope.at(point_, u, time) : factor(u, time) * slope.integral(u, time);
}

}  // namespace kiln
