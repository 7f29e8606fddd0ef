#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kiln/operator/field.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln {

namespace internal {
struct SplitSpace;
}

/// Something derived from a solution, such as a stress or an error: a shared handle. Its QFunction takes the `at` of a
/// weak form and returns a number, or for at_nodes also a Vec. Everything here is collective.
class Quantity {
 public:
  Quantity(const Space& space, const QFunction& function, const Over& over = {},
           const std::optional<Field>& known = {});

  /// Joins the pieces of a quantity that each region defines in its own way.
  friend Quantity operator+(const Quantity& a, const Quantity& b);
  Quantity& operator+=(const Quantity& other) { return *this = *this + other; }

  double integral(const Vector& u, double time = 0) const;
  /// The square root of the integral of the square. It shares integral's kernel.
  double l2_norm(const Vector& u, double time = 0) const;
  /// Over the nodes of each element or face. A NaN anywhere gives NaN.
  double min(const Vector& u, double time = 0) const;
  double max(const Vector& u, double time = 0) const;

  /// At one point of the regions, from the element's own polynomial.
  double at(std::span<const double> point, const Vector& u, double time = 0) const;

  /// A vector of space.with_components(components): at each node, the mean over the elements that meet there.
  /// No link rotates its components; derived_field does that for a vector or a tensor.
  Vector at_nodes(const Vector& u, int components = 1, double time = 0) const;

  // Internal.
  /// The space, split between the pieces' regions. Null if these share no node.
  const std::shared_ptr<const internal::SplitSpace>& split_space() const;
  const Space& space() const;
  /// Has the kernels for integrals, or for the least and greatest value, compiled in the background.
  void start_compiling(bool for_integrals) const;
  /// As at_nodes, but a vector of `target`, which may be the split space.
  Vector means(const Space& target, const Vector& u, double time) const;

 private:
  friend class Objective;
  struct Piece;
  struct Shared;
  Piece& piece_at(std::span<const double> point) const;
  Quantity with_functions(const std::function<QFunction(const QFunction&)>& change) const;
  double integral_of_power(int power, const Vector& u, double time) const;
  double largest(double sign, const Vector& u, double time) const;

  std::vector<std::shared_ptr<Piece>> pieces_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace kiln
