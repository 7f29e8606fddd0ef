#include "kiln/operators/load.hpp"

#include <algorithm>

#include "kiln/deck/evaluator.hpp"
#include "kiln/deck/formulas.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operator/sampling/point_function.hpp"
#include "kiln/operator/terms/nodal_load.hpp"

namespace kiln::operators {
namespace {

Operator::NodalTerm load_at_nodes(const Space& space, const std::vector<Expression>& total, const Group& group) {
  std::vector<Expression> plain(total.size());
  std::ranges::transform(total, plain.begin(), &Expression::without_parameters);
  const auto at_time = [evaluate = Evaluator(plain, {"t"}), count = total.size()](double now) {
    std::vector<double> values(count);
    evaluate(std::span(&now, 1), values);
    return values;
  };
  const auto by = [space, total, group](const Parameter& parameter) -> Operator::NodalTerm::AddTo {
    const QFunction function = internal::value_qfunction(space.runtime(), total);
    if (!function.depends_on(parameter)) return {};
    return internal::NodalLoad(space, group, [space, slope = function.derivative(parameter)](double now) {
      return internal::values_at_time(slope, space.dimension(), space.components(), now);
    });
  };
  return {internal::NodalLoad(space, group, at_time), by};
}

}  // namespace

Operator load(const Space& space, const std::vector<Expression>& density, const Over& over,
              const std::optional<Field>& known) {
  const auto uses_gradients = [](const Expression& part) { return part.uses(Variable::Kind::gradient); };
  const QFunction form = Formulas()
                             .term("density", density)
                             .promise("uses_gradients", std::ranges::any_of(density, uses_gradients))
                             .weak_form(space.runtime(), "kiln/qfunctions/load.hpp", "Load<Formulas>");
  return {space, form, over, known};
}

void add_total_load(Operator& f, const std::vector<Expression>& total, const Group& group, const Over& over) {
  using enum Variable::Kind;
  const Space space = f.space();
  const Space loaded = space.has_fields() ? space.fields().front().space : space;
  if (std::ssize(total) != loaded.components())
    throw InputError("A total load needs an expression for each component.");
  for (const Expression& part : total) {
    if (part.uses_solution() || part.uses(position) || part.uses(normal) || part.uses(element)) {
      throw InputError("a total may depend only on time.");
    }
  }
  if (group.dimension < space.dimension() - 1) {
    return f.add_nodal_term(load_at_nodes(loaded, total, group));
  }
  const double measure =
      Quantity(loaded, internal::value_qfunction(space.runtime(), {1}), over).integral(loaded.vector());
  if (measure == 0) throw InputError("this group has no area, as on an axis. Put the load on points instead.");
  std::vector<Expression> on_all = total;
  on_all.resize(space.components());
  const QFunction form = Formulas()
                             .term("total", on_all)
                             .term("measure", {measure})
                             .promise("uses_gradients", false)
                             .weak_form(space.runtime(), "kiln/qfunctions/load.hpp", "SpreadLoad<Formulas>");
  f += Operator(space, form, over);
}

Vector lumped_mass(const Space& space, const Expression& weight, const Over& over) {
  if (!space.mesh().has_only_cubes() && space.degree() > 1) {
    throw InputError(
        "Explicit steps need a lumped mass. Native triangles, tetrahedra, prisms and pyramids have one only at "
        "degree 1, not {}. Use degree 1, or a mesh of quadrilaterals or hexahedra, which `mesh.simplices: split` "
        "makes of any file without pyramids.",
        space.degree());
  }
  Vector sums = space.vector("lumped mass");
  load(space, {weight}, over).apply(space.vector(), sums);
  scale(-1, sums);
  return sums;
}

}  // namespace kiln::operators
