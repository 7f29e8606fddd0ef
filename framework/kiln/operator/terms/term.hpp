#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/operator/launch/element_kernel.hpp"

namespace kiln::internal {

/// The fields behind the `at` of a weak form or a quantity.
struct AtInputs {
  Space space;
  std::optional<Field> known;
  /// Of an implicit step, in which at.u_t = shift u + history. Null in a steady problem.
  std::shared_ptr<Vector> history;
  /// Of a form that has one.
  std::optional<PointData> state = {};

  /// Whether `at` has named fields, in place of u and known.
  bool has_names() const {
    return space.has_fields() || state || (known && (!known->space || known->space->has_fields()));
  }
  /// The value of each unknown field. They have names only if `at` does.
  std::vector<Field> unknowns() const;
  /// The same, followed by the known ones and the state.
  std::vector<Field> values() const;
  /// The adaptor's arguments.
  std::vector<Field> fields(bool uses_gradients) const;
};

/// One QFunction over one domain, with what it reads and writes.
struct Term {
  QFunction function;
  Adaptor adaptor;
  /// For any adaptor but `none`. The inputs are then its fields.
  std::optional<AtInputs> at;
  std::vector<Field> inputs, outputs;
  std::shared_ptr<Domain> domain;
  Quadrature quadrature;
  /// As the term was given. The domain is one of its blocks.
  Over over = {};
  bool is_negated = false;
  /// Of a term that stands for another's transposed derivative: see pulled_back.
  std::optional<internal::function::Pullback> pullback = {};

  /// These give a term for each block of the mesh, and check that the fields fit together. Collective.
  static std::vector<Term> general(const QFunction& function, std::vector<Field> inputs, std::vector<Field> outputs,
                                   const Over& over);
  static std::vector<Term> of_at(const QFunction& function, Adaptor adaptor, const AtInputs& at,
                                 std::vector<Field> outputs, const Over& over);

  /// Only a weak form takes notice. Null makes it steady.
  void set_history(const std::shared_ptr<Vector>& history);
  bool is_history(const Field& input) const { return !pullback && at && at->history && input.vector == at->history; }
  /// The same equations with the active fields on another space. The rule keeps as many points more than nodes, or on
  /// other cells than cubes as many degrees more than twice the space's, unless one is given or the term has point
  /// data.
  Term on(const Space& space, const std::optional<Quadrature>& rule) const;

  /// Of a weak form on named fields: the equations of one field, with only one field active.
  Term block(const std::string& row, const std::string& column) const;

  bool is_linear() const { return pullback || function.promises().is_linear; }
  /// Whether its Jacobian is one scalar operator on each component.
  bool is_separable() const;
  /// See KernelPlan::only_integrates.
  bool only_integrates() const;
  /// Null if there is no active field.
  const Space* input_space() const;
  const Space* output_space() const;

  /// With `on_scalars`, a componentwise form gets one component at a time.
  internal::function::Physics physics(bool on_scalars = false) const;
  /// A plan without arguments or results.
  KernelPlan blank_plan(PlanFunction plan_function) const;
  /// The plan that evaluates the term.
  KernelPlan plan(Ports& ports) const;
};

/// The gradient of a field's value, or an absent field if there is to be none.
Field gradient_of(Field value, bool is_wanted);

/// The rule that `over` gives, or the default for the space's elements.
Quadrature quadrature_for(const Over& over, const Space& space);

/// Refuses a rule whose points have no weights on the domain's cells.
void require_weights(const Domain& domain, const Quadrature& rule);

}  // namespace kiln::internal
