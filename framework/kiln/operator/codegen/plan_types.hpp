// The parts of a kernel plan. Each struct here stands for the template of namespace kiln::kernel that its comment
// names, and only type_names.cpp turns them into text.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kiln/operator/field.hpp"

namespace kiln::internal {

/// What makes a general QFunction of the user's.
enum class Adaptor { none, weak_form, integrand, nodal_mean, next_state };

/// The arguments and results of a kernel's function.
namespace argument {

enum class Part { value, gradient };
enum class Role { source, target };

/// ValueOf or GradientOf one of the plan's sources or targets.
struct Nodal {
  Role role;
  int field;
  Part part;
};

/// ZerosLike: stands in for the state of a linear QFunction, whose Jacobian is the same at any.
struct Zeros {
  int components;
  Part part;
};

/// DataAt
struct Data {
  int binding, components;
};

/// What the kernel knows by itself: geometry, the time, or nothing.
struct BuiltIn {
  Field::Kind kind = Field::Kind::absent;
};

/// KeptAt: numbers from `first` on, among the `numbers` that each point has in the binding.
struct Kept {
  int binding, numbers, first;
  Zeros shape;
};

using State = std::variant<Nodal, Zeros, Kept>;

/// Varied: dual numbers whose slopes are the vector that a Jacobian is applied to.
struct Varied {
  State state;
  Nodal direction;
};

/// ColumnsOf: dual numbers that are seeded for one column of the tangent after another.
struct Seeded {
  State state;
  int first_column;
};

/// TangentAt. With no count of numbers it serves any pattern, in full precision.
struct Tangent {
  int binding, numbers = 0;
};

/// TangentOutputAt
struct TangentOutput {
  int binding;
};

/// FingerprintAt
struct Fingerprint {
  int binding;
};

/// IntegersAt
struct Integers {
  int binding;
};

}  // namespace argument

using Argument = std::variant<argument::BuiltIn, argument::Nodal, argument::Zeros, argument::Data, argument::Varied,
                              argument::Seeded, argument::Tangent, argument::TangentOutput, argument::Fingerprint,
                              argument::Integers, argument::Kept>;

/// What a kernel does at each point.
namespace function {

/// PassOn
struct Identity {};

/// Pullback
struct Pullback {
  int weights, columns = 0;
  std::vector<int> first_columns = {};  ///< [argument]
};

/// The plan's QFunction in its adaptor. A componentwise weak form is called `repeats` times.
struct Physics {
  Adaptor adaptor;
  int repeats = 1;
  /// Whether `at` has named fields. Only then may a weak form be negated.
  bool has_names = false, is_negated = false;
  std::optional<Pullback> pullback = {};
};

/// Slopes
struct Derivative {
  Physics physics;
};

/// TangentBuilder
struct TangentBuilder {
  Physics physics;
  int rows, columns;
  std::vector<int> first_rows;  ///< [result], or -1 for a passive one.
};

/// TangentProduct
struct TangentProduct {
  std::vector<int> places;  ///< [row][column], or -1 for a zero.
};

/// Keeper
struct Keeper {};

/// DiagonalTerms
struct Diagonal {};

}  // namespace function

using PlanFunction = std::variant<function::Identity, function::Physics, function::Derivative, function::TangentBuilder,
                                  function::TangentProduct, function::Keeper, function::Diagonal>;

}  // namespace kiln::internal
