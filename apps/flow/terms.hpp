// The operators of the splitting. Each takes the vectors that it reads besides its unknown. All is collective.
#pragma once

#include <optional>
#include <string>

#include "problem.hpp"

namespace kiln::apps {

/// One of the QFunctions of flow_splitting.hpp.
QFunction splitting_function(const Job& job, const std::string& name);

/// With quadrature at the nodes.
Over nodes_in(const Job& job, const std::string& region = "all");
Over nodes_on(const Job& job, const std::string& faces);

/// The diagonal of the mass matrix.
Vector diagonal_mass(const Space& space, const Over& nodes);

/// u . grad u - force
Operator explicit_momentum(const FlowProblem& problem, const std::optional<Vector>& temperature);
/// u' + grad p - viscosity div grad u
Operator implicit_momentum(const FlowProblem& problem, const Vector& p);
/// u . grad T - source
Operator explicit_heat(const FlowProblem& problem, const Vector& u);
/// T' - div (diffusivity grad T), with the boundaries' fluxes
Operator implicit_heat(const FlowProblem& problem);

/// -p n on a group of faces
Operator pressure_on(const FlowProblem& problem, const std::string& faces, const Vector& p);

}  // namespace kiln::apps
