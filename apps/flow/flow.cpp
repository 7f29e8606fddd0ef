// Incompressible flow of density 1, with perhaps a temperature:
//
//   u' + u . grad u + grad p = viscosity div grad u + force,   div u = 0
//   T' + u . grad T = div (diffusivity grad T) + source
#include <algorithm>

#include "kiln/operators/formula.hpp"
#include "kiln/operators/load.hpp"
#include "problem.hpp"
#include "splitting.hpp"
#include "steps.hpp"

namespace kiln::apps {
namespace {

void note_unused(const Job& job, const std::vector<std::string>& keys, const std::string& reason) {
  for (const std::string& key : keys) {
    const DeckValue value = job.deck["solver"][key];
    if (value) job.log().notice("{}: this is not used, since {}.", value.where(), reason);
  }
}

// Q is positive where rotation outweighs strain, as in the core of a vortex.
void add_vortices(const FlowProblem& problem, std::vector<ResultField>& fields) {
  const Job& job = problem.job;
  const bool is_3d = job.dimension() == 3;
  const auto add = [&](const std::string& name, const std::vector<std::string>& texts, ResultField::Shape shape) {
    std::vector<Expression> parts(texts.size());
    std::ranges::transform(texts, parts.begin(), [&](const auto& text) { return problem.whole_scope().parse(text); });
    const Quantity quantity(problem.space, operators::formula(job.runtime, parts));
    fields.push_back(derived_field(name, quantity, problem.state, static_cast<int>(parts.size()), shape));
  };
  if (is_3d) {
    add("vorticity", {"uz_y - uy_z", "ux_z - uz_x", "uy_x - ux_y"}, ResultField::Shape::vector);
    add("Q", {"-(ux_x^2 + uy_y^2 + uz_z^2) / 2 - ux_y * uy_x - ux_z * uz_x - uy_z * uz_y"}, {});
  } else {
    add("vorticity", {"uy_x - ux_y"}, {});
    add("Q", {"-(ux_x^2 + uy_y^2) / 2 - ux_y * uy_x"}, {});
  }
}

// Gravity is balanced by a pressure that is linear in space, which has the degree of the elements' map.
void warn_of_gravity(const FlowProblem& problem, const DeckValue& material) {
  const Job& job = problem.job;
  const std::vector<Expression> force = problem.force(material, problem.scope("velocity", "T").unfollowed());
  const auto is_uniform = [](const Expression& part) { return part.constant().value_or(0) != 0; };
  if (job.mesh.geometry_degree() < job.degree || std::ranges::none_of(force, is_uniform)) return;
  job.log().warning(
      "{}: on these curved elements the pressure cannot balance a uniform force, which stirs up a flow that is not "
      "real. Leave gravity out, which changes only the pressure, or raise the degree above the mesh's.",
      material["force"].where());
}

Operator steady_equations(const FlowProblem& problem) {
  const Job& job = problem.job;
  const Scope scope = problem.scope("velocity", "T");
  Operator equations = sum_over(problem.materials, [&](const DeckValue& material) {
    warn_of_gravity(problem, material);
    Formulas fluid(false);
    fluid.factor("viscosity", job.scope.expression(material["viscosity"]))
        .term("force", problem.force(material, scope));
    if (problem.has_temperature()) {
      fluid.factor("diffusivity", problem.diffusivity(material, "T")).term("source", {problem.source(material, scope)});
    }
    return Operator(problem.space,
                    fluid.weak_form(job.runtime, "kiln/qfunctions/navier_stokes.hpp", "NavierStokes<Formulas>"),
                    job.in(material.key()));
  });
  for (const DeckValue& boundary : problem.boundaries) {
    if (!boundary["flux"]) continue;
    std::vector<Expression> on_all_fields(problem.space.components());
    on_all_fields.back() = problem.flux(boundary, "T");
    equations += operators::load(problem.space, on_all_fields, job.on(boundary));
  }
  return equations.set_near_null_space({});
}

}  // namespace

void flow(Job& job) {
  job.own_solver_keys = {"pressure_tolerance", "velocity_tolerance"};
  FlowProblem problem(job);
  Averages averages(job, problem.whole_scope(), problem.space, problem.state);
  const auto derive = [&](std::vector<ResultField>& fields) {
    add_vortices(problem, fields);
    averages.add_to(fields);
  };
  Model model{problem.space, Reports(job, averages.scope(), problem.space, averages.known()), derive};
  model.with_state("flow", problem.state);

  if (!job.deck["time"]) {
    note_unused(job, job.own_solver_keys, "a steady flow has one solve, which ends at `tolerance`");
    const InflowBalance balance(job, problem.faces, problem.fixed.of("velocity"));
    return solve(job, model, steady_equations(problem), problem.fixed);
  }

  note_unused(job, {"tolerance", "max_newton_iterations"}, "steps go by pressure_tolerance and velocity_tolerance");
  Splitting scheme(problem);
  FlowSteps steps(problem, scheme, averages);
  scheme.keep_in(model);
  model.with_carried("averages", averages.carried());
  model.reports.take_reactions_from(problem.fixed, [&](Vector& residual) { scheme.residual(residual); });
  march(job, model, steps);
  scheme.log_methods();
  if (steps.greatest_cfl() > 0) job.log().progress("  CFL       at most {:.3g}", steps.greatest_cfl());
}

}  // namespace kiln::apps
