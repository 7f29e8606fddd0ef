#pragma once

#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/operator.hpp"

namespace kiln::operators {

/// What enters per volume, or per area of a boundary, with one expression a component: a source, a flux, a body force
/// or a traction. It may depend on the solution. As a term of F(u) = 0 it has a minus sign. Collective.
Operator load(const Space& space, const std::vector<Expression>& density, const Over& over = {},
              const std::optional<Field>& known = {});

/// Adds to F a load with this total, one expression in time for each component (of the first field), spread evenly over
/// the undeformed volume, area or length of a group, or shared equally by its points. For elements or faces, `over`
/// names them. Collective.
void add_total_load(Operator& f, const std::vector<Expression>& total, const Group& group, const Over& over);

/// The row sums of the mass matrix with this weight, for a space of one component. With Gauss-Lobatto quadrature at the
/// nodes they are its diagonal, and all of it. Triangles and tetrahedra must have degree 1. Collective.
Vector lumped_mass(const Space& space, const Expression& weight, const Over& over = {});

}  // namespace kiln::operators
