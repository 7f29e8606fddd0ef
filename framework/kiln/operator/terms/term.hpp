#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/operator/launch/element_kernel.hpp"

namespace kiln::internal {

/// One QFunction over one domain, with what it reads and writes.
struct Term {
  /// What makes a general QFunction of the user's.
  enum class Adaptor { none, weak_form, integrand, nodal_mean };

  QFunction function;
  Adaptor adaptor;
  std::vector<Field> inputs, outputs;
  std::shared_ptr<Domain> domain;
  Quadrature quadrature;

  /// Checks that the fields fit together. Collective.
  static Term of(const QFunction& function, Adaptor adaptor, std::vector<Field> inputs, std::vector<Field> outputs,
                 const Over& over);

  /// Where the inputs of a function of `at` have the history of a time step.
  static constexpr std::size_t history_input = 4;
  /// The inputs of a function of `at`, in the order of kernel/adaptors/weak_form.hpp.
  static std::vector<Field> inputs_of_at(const Space& space, const QFunction& function,
                                         const std::optional<Field>& known);

  bool is_linear() const { return function.promises().is_linear; }
  /// Whether its Jacobian is one scalar operator on each component.
  bool is_separable() const;
  /// Null if there is no active field.
  const Space* input_space() const;
  const Space* output_space() const;

  /// A plan without arguments or results. With `on_scalars`, a componentwise form gets one component at a time.
  KernelPlan blank_plan(bool on_scalars = false) const;
  /// The plan that evaluates the term.
  KernelPlan plan(Ports& ports) const;
};

/// The rule that `over` gives, or the default for elements of the degree.
Quadrature quadrature_for(const Over& over, int degree);

}  // namespace kiln::internal
