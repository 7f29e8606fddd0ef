// A flow as its deck states it, whether it is then solved in steps or as a steady one. Everything here is collective.
#pragma once

#include <string>
#include <vector>

#include "boundaries.hpp"
#include "kiln/driver.hpp"

namespace kiln::apps {

struct FlowProblem {
  explicit FlowProblem(Job& its_job);

  bool has_temperature() const { return static_cast<bool>(materials.front()["diffusivity"]); }

  /// The job's scope with ux, uy, uz, T if there is one, and their derivatives, as these members of `at`.
  Scope scope(const std::string& velocity, const std::string& temperature) const;
  /// The same with T alone, on which conduction may depend.
  Scope conduction_scope(const std::string& temperature) const;
  /// With all fields of the space, and so with p.
  Scope whole_scope() const;

  /// A material's or a boundary's values, which are 0 if it has none.
  std::vector<Expression> force(const DeckValue& material, const Scope& scope) const;
  Expression source(const DeckValue& material, const Scope& scope) const;
  Expression diffusivity(const DeckValue& material, const std::string& temperature) const;
  Expression flux(const DeckValue& boundary, const std::string& temperature) const;

  const Job& job;
  std::vector<DeckValue> materials, boundaries;
  double viscosity;
  FlowFaces faces;
  /// Of the fields velocity, pressure and perhaps T.
  Space space;
  Constraints fixed;
  /// All fields. It starts as the deck's `initial`, with the fixed values.
  Vector state;
};

}  // namespace kiln::apps
