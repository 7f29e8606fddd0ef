#pragma once

#include <memory>
#include <optional>
#include <span>

#include "kiln/operator/parameter.hpp"
#include "kiln/operator/quantity.hpp"

namespace kiln {

/// A number that depends on a solution, with its partial derivatives: a shared handle. For its whole gradient, see
/// Solver::gradient. Everything here is collective.
class Objective {
 public:
  static Objective integral(const Quantity& quantity);
  static Objective l2_norm(const Quantity& quantity);
  static Objective at(const Quantity& quantity, std::span<const double> point);
  /// The dot product of u with these weights. With the derivative of any function of u as weights, the gradient is that
  /// function's.
  static Objective dot(const Vector& weights);
  /// The dot product of F(u) with weights at fixed unknowns: a reaction.
  static Objective reaction(const Vector& weights);

  // Internal.
  bool depends_on(const Parameter& parameter) const;
  bool depends_on(const Vector& known) const;
  /// By u, or by the known field with that vector. None of the three counts a reaction.
  Vector derivative(const Vector& u, double time, const Vector* known = nullptr) const;
  double derivative(const Vector& u, double time, const Parameter& parameter) const;
  /// Null unless it is a reaction.
  const Vector* reaction_weights() const { return kind_ == Kind::reaction ? weights_.get() : nullptr; }

 private:
  enum class Kind { integral, l2_norm, point, dot, reaction };

  explicit Objective(Kind kind) : kind_(kind) {}
  /// For a norm, that of its square.
  Quantity integrand() const;
  /// What the derivative of that integral is to be multiplied by.
  double factor(const Vector& u, double time) const;

  Kind kind_;
  std::optional<Quantity> quantity_;
  std::vector<double> point_;
  std::shared_ptr<const Vector> weights_;
};

}  // namespace kiln
