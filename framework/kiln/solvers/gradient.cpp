#include "kiln/solvers/gradient.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/solvers/linear/null_space.hpp"

namespace kiln::solvers {

Gradient::Gradient(Operator f, Constraints constraints, Objective objective, const Vector& u, Vector weights,
                   Result result, const std::vector<Vector>& null_space)
    : f_(std::move(f)),
      constraints_(std::move(constraints)),
      objective_(std::move(objective)),
      time_(f_.state().clock.time),
      u_(like(u, "solution")),
      weights_(std::move(weights)),
      result_(result) {
  copy(u, u_);
  for (const Vector& mode : null_space) null_space_.push_back(mode.share());
}

void Gradient::warn_of_imbalance(const Vector& slope, const Parameter& parameter) const {
  const auto is_loaded = [&](const Vector& mode) {
    return std::abs(dot(mode, slope)) > internal::quadrature_error * norm(mode) * norm(slope);
  };
  if (std::ranges::none_of(null_space_, is_loaded)) return;
  slope.runtime().log().warning(
      "The problem is singular, and a change of '{}' alone would leave it without a solution. That derivative has "
      "meaning only together with others that restore the balance.",
      parameter.name);
}

double Gradient::by(const Parameter& parameter) {
  const bool is_in_equations = f_.depends_on(parameter), is_fixed = constraints_.depends_on(parameter);
  if (parameter.function && !is_in_equations && !is_fixed && !objective_.depends_on(parameter)) {
    throw InputError("This {} is not in the operator, its fixed values or the objective.", parameter.function->name());
  }
  double total = objective_.derivative(u_, time_, parameter);
  if (is_in_equations) {
    Vector slope = f_.derivative(u_, parameter);
    total += dot(weights_, slope);
    constraints_.fill(slope);
    if (!is_fixed) warn_of_imbalance(slope, parameter);
  }
  if (!is_fixed) return total;
  if (!by_fixed_values_) {
    by_fixed_values_ = objective_.derivative(u_, time_);
    axpby(1, f_.transposed_derivative(u_, weights_), 1, *by_fixed_values_);
  }
  return total + dot(*by_fixed_values_, constraints_.derivative(parameter, time_));
}

Vector Gradient::by(const Vector& known) const {
  if (!objective_.depends_on(known)) return f_.transposed_derivative(u_, weights_, known);
  Vector total = objective_.derivative(u_, time_, &known);
  if (f_.depends_on(known)) axpby(1, f_.transposed_derivative(u_, weights_, known), 1, total);
  return total;
}

}  // namespace kiln::solvers
