#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "kiln/operator/field.hpp"
#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/near_null_space.hpp"
#include "kiln/operator/parameter.hpp"

namespace kiln {

/// A sum of terms F(u), each a QFunction applied by one fused kernel: a shared handle. Kernels are compiled on first
/// use. Everything here is collective.
class Operator {
 public:
  /// A weak form. The QFunction takes one argument `at`, and returns an Integrand.
  ///
  /// at.x, at.t, at.u, at.grad_u, at.u_t and, on faces, at.normal are in physical space. With one component u is a
  /// number and grad_u a Vec; with more, a Vec and a Mat [component][direction]. A `known` field, made by
  /// Field::value(space, vector), appears as at.known and at.grad_known; Field::several gives more than one.
  ///
  /// On a space of fields, `at` has at.NAME, at.grad_NAME and at.NAME_t for each, and the form returns Integrands.
  Operator(const Space& space, const QFunction& form, const Over& over = {}, const std::optional<Field>& known = {});

  /// A general QFunction, which takes the inputs as arguments and returns one result or Outputs{...}.
  Operator(const QFunction& function, const std::vector<Field>& inputs, const std::vector<Field>& outputs,
           const Over& over = {});

  /// A new operator with the terms of both, which share their halo exchanges. It starts steady, at time 0.
  friend Operator operator+(const Operator& a, const Operator& b);
  /// Makes this handle such a sum, with the time and rate that it had. Other handles keep the old operator.
  Operator& operator+=(const Operator& other);

  /// y = F(u). Other vectors that are results are overwritten too.
  void apply(const Vector& u, Vector& y) const;
  /// y += F(u)
  void apply_add(const Vector& u, Vector& y) const;
  /// For an operator with no active field.
  void apply() const;

  /// Sets at.t.
  void set_time(double time);
  /// Makes at.u_t = shift u + history, as an implicit time step needs. Before this is called, at.u_t is zero.
  void set_rate(double shift, const Vector& history);

  /// Whether any form has a state at its quadrature points: see KILN_STATE.
  bool has_point_state() const;
  /// Accepts u at the present time: each state becomes its form's next_state. Steppers call this, and solvers do not.
  void commit(const Vector& u);
  /// The state as a known field for a Quantity, which follows later commits. In each element it is the polynomial that
  /// is nearest to the values at the points, and it is zero where no form has a state.
  Field point_state() const;

  /// States the modes that multigrid must keep on its coarse levels, and in which a singular problem may float. `{}`
  /// says that there are only constants. A sum takes the first statement among its parts. With none, a space that has a
  /// component for each direction is taken for a displacement. State it before the first solve. Of several fields,
  /// a statement is about the first, and the others then have only constants.
  Operator& set_near_null_space(NearNullSpace modes);

  /// dF/du at u, by dual numbers.
  Jacobian jacobian(const Vector& u, const JacobianOptions& options = {}) const;
  /// The same for a linear operator, where u does not matter.
  Jacobian jacobian(const JacobianOptions& options = {}) const;

  /// dF/dp at u. It is zero if no term depends on the parameter.
  Vector derivative(const Vector& u, const Parameter& parameter) const;
  /// (dF/du)ᵀ weights at u, for one use. Jacobian::transposed is quicker for many.
  Vector transposed_derivative(const Vector& u, const Vector& weights) const;
  /// (dF/dk)ᵀ weights at u, where k is the vector of a known field.
  Vector transposed_derivative(const Vector& u, const Vector& weights, const Vector& known) const;
  bool depends_on(const Parameter& parameter) const;
  bool depends_on(const Vector& known) const;

  /// Whether every term promises to be linear.
  bool is_linear() const;
  /// The space of u.
  const Space& space() const;

  /// Internal: a term outside the elements, which adds to y what depends only on the time.
  struct NodalTerm {
    using AddTo = std::function<void(double time, Vector& y)>;
    AddTo add_to;
    /// Gives the same for its derivative, or null if that is zero.
    std::function<AddTo(const Parameter&)> by = {};
  };
  /// Internal. All handles get it.
  void add_nodal_term(NodalTerm term);

  /// Internal: why a load may have no solution, for the error when Newton's method gets stuck. A sum keeps it.
  Operator& set_limit_note(std::string note);

  struct State;
  /// Internal.
  const State& state() const { return *state_; }

 private:
  friend class Jacobian;
  explicit Operator(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace kiln
