// The space has one component a dimension, of which there are 2 or 3, or comes from with_pressure. On a revolved mesh
// the solid is a body of revolution, whose ux must be fixed to 0 on the axis_group. Everything here is collective.
#pragma once

#include <optional>
#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/operator/quantity.hpp"

namespace kiln::operators {

struct Solid {
  enum class Model { linear, neo_hookean, j2 };

  Model model = Model::linear;
  /// Numbers, or expressions in the undeformed position.
  Expression young = 1, poisson = 0.3;
  /// In 2D: a thin sheet, instead of a slice of a long body.
  bool is_plane_stress = false;
  /// Their product is the thermal strain. They may depend on position and time.
  Expression expansion = 0, temperature_rise = 0;
  /// For j2: the von Mises stress is at most yield + hardening times the plastic strain.
  Expression yield = 0, hardening = 0;
};

/// -div stress. For j2 the operator has a state at points, whose first number is the equivalent plastic strain.
Operator elasticity(const Space& space, const Solid& solid, const Over& over = {});

/// density u'', for a second-order stepper or an eigensolver. The density is per undeformed volume.
Operator inertia(const Space& space, const Expression& density, const Over& over = {});

/// A pressure on the solid's boundary; positive pushes. It follows the surface of a neo-Hookean solid.
Operator pressure(const Space& space, const Solid& solid, const Expression& amount, const Over& over);

/// The nine components of the Cauchy stress, stress_xx, stress_xy and so on, and then von_mises.
std::vector<Variable> stress_variables();

/// Expressions that may use the stress variables. For j2, `known` must have the point_state under the name "state".
Quantity of_stress(const Space& space, const Solid& solid, const std::vector<Expression>& components,
                   const Over& over = {}, const std::optional<Field>& known = {});

}  // namespace kiln::operators
