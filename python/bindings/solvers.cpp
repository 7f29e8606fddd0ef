// Solves, and what is found from their solutions: quantities, gradients and result files.
#include "kiln/io/results.hpp"
#include "kiln/operator/sampling.hpp"
#include "kiln/solvers/implicit_stepper.hpp"
#include "sharing.hpp"

namespace kiln::python {
namespace {

using solvers::Gradient;
using solvers::Result;

/// A solver with the space that arrays are checked against.
template <class Method>
struct OnSpace {
  Method method;
  Space space;
};
using Solver = OnSpace<solvers::Solver>;
using Stepper = OnSpace<solvers::ImplicitStepper>;

template <class Type>
nb::class_<Type> solver_class(nb::module_& module, const char* name, const char* doc) {
  const solvers::Options usual;
  return nb::class_<Type>(module, name, doc)
      .def(
          "__init__",
          [](Type* self, const Operator& f, const std::optional<Constraints>& constraints, double tolerance,
             const std::string& preconditioner, const std::string& smoother, int max_iterations,
             int max_newton_iterations) {
            const solvers::Options options{
                enumerator<solvers::Preconditioner>(preconditioner, {"auto", "none", "jacobi", "multigrid", "direct"}),
                tolerance, max_iterations, max_newton_iterations,
                enumerator<solvers::Smoother>(smoother, {"auto", "jacobi", "schwarz"})};
            new (self) Type{{f, constraints ? *constraints : Constraints(f.space()), options}, f.space()};
          },
          "f"_a, "constraints"_a = nb::none(), nb::kw_only(), "tolerance"_a = usual.tolerance,
          "preconditioner"_a = "auto", "smoother"_a = "auto", "max_iterations"_a = usual.max_iterations,
          "max_newton_iterations"_a = usual.max_newton_iterations);
}

std::vector<double> flat(nb::handle numbers) {
  if (numbers.is_none()) return {};
  const nb::object array = nb::module_::import_("numpy").attr("ascontiguousarray")(numbers, "float64");
  const auto values = nb::cast<nb::ndarray<const double, nb::c_contig, nb::device::cpu>>(array);
  return {values.data(), values.data() + values.size()};
}

std::vector<double> points_in(const Space& space, nb::handle points) {
  const auto shape = nb::cast<std::vector<int>>(nb::module_::import_("numpy").attr("shape")(points));
  if (shape.size() != 2 || shape.back() != space.dimension()) {
    throw InputError("Expected points as rows of {} coordinates.", space.dimension());
  }
  return flat(points);
}

NumpyArray<double> evaluate_at(const Space& space, const VectorLike& u, nb::handle points, bool gives_gradients) {
  const PointValues found = evaluate(space, input(space, u), points_in(space, points));
  std::vector<std::size_t> shape{found.values.size() / space.components()};
  if (space.components() > 1) shape.push_back(space.components());
  if (gives_gradients) shape.push_back(space.dimension());
  return to_numpy(gives_gradients ? found.gradients : found.values, shape);
}

void bind_quantities(nb::module_& module) {
  module.def("interpolate", interpolate, "space"_a, "function"_a, "time"_a = 0.0, "A function's values at the nodes.");
  module.def("evaluate", evaluate_at, crossing, "space"_a, "u"_a, "points"_a, nb::kw_only(), "gradients"_a = false,
             "[point], with axes for several components and for directions. All ranks give the same points.");
  module.def(
      "evaluate_transposed",
      [](const Space& space, nb::handle weights, nb::handle points, bool of_gradients) {
        PointValues all;
        (of_gradients ? all.gradients : all.values) = flat(weights);
        return evaluate_transposed(space, all, points_in(space, points));
      },
      "space"_a, "weights"_a, "points"_a, nb::kw_only(), "gradients"_a = false,
      "The derivative by u of the sum of these weights times what `evaluate` gives.");

  nb::class_<Quantity> type(module, "Quantity", "Something derived from a solution, by a QFunction of `at`.");
  for (const auto& [name, measure] :
       {std::pair("integral", &Quantity::integral), std::pair("l2_norm", &Quantity::l2_norm),
        std::pair("min", &Quantity::min), std::pair("max", &Quantity::max)}) {
    type.def(
        name,
        [of = measure](const Quantity& self, const VectorLike& u, double time) {
          return (self.*of)(input(self.space(), u), time);
        },
        crossing, "u"_a, "time"_a = 0.0);
  }
  type.def(
          "__init__",
          [](Quantity* self, const Space& space, const QFunction& function, const std::optional<Over>& over,
             const std::optional<Field>& known) { new (self) Quantity(space, function, over.value_or(Over()), known); },
          "space"_a, "function"_a, "over"_a = nb::none(), "known"_a = nb::none())
      .def(
          "__add__", [](const Quantity& a, const Quantity& b) { return a + b; }, nb::is_operator())
      .def(
          "at",
          [](const Quantity& self, const std::vector<double>& point, const VectorLike& u, double time) {
            return self.at(point, input(self.space(), u), time);
          },
          crossing, "point"_a, "u"_a, "time"_a = 0.0)
      .def(
          "at_nodes",
          [](const Quantity& self, const VectorLike& u, int components, double time) {
            return self.at_nodes(input(self.space(), u), components, time);
          },
          crossing, "u"_a, "components"_a = 1, "time"_a = 0.0);
}

void bind_gradients(nb::module_& module) {
  nb::class_<Objective>(module, "Objective", "A number that depends on a solution, for Solver.gradient.")
      .def_static("integral", &Objective::integral, "quantity"_a)
      .def_static("l2_norm", &Objective::l2_norm, "quantity"_a)
      .def_static(
          "at",
          [](const Quantity& quantity, const std::vector<double>& point) { return Objective::at(quantity, point); },
          "quantity"_a, "point"_a)
      .def_static("dot", &Objective::dot, "weights"_a,
                  "weights . u. With any function's derivative by u, the gradient is that function's.")
      .def_static("reaction", &Objective::reaction, "weights"_a, "weights . F(u), for weights at fixed unknowns.");

  using Type = OnSpace<Gradient>;
  nb::class_<Type>(module, "Gradient",
                   "An objective's derivatives, with the solution following. Ask for them before anything changes.")
      .def(
          "by",
          [](Type& self, const QFunction& function, const std::string& field, int entry) {
            return self.method.by(Parameter(function, field, entry));
          },
          crossing, "function"_a, "field"_a, "entry"_a = 0, "By a field of a QFunction.")
      .def(
          "by", [](Type& self, const VectorLike& known) { return self.method.by(input(self.space.runtime(), known)); },
          crossing, "known"_a, "By each entry of a known field's vector.")
      .def_prop_ro("result", [](const Type& self) { return self.method.result(); });
}

void write_results(const OnSpace<ResultWriter>& writer, const std::filesystem::path& path,
                   const nb::typed<nb::dict, std::string, VectorLike>& fields, double time) {
  const Space& space = writer.space;
  std::vector<ResultField> all;
  for (const auto& [name, given] : fields) {
    if (!nb::isinstance<VectorLike>(given)) throw InputError("'{}' is no Vector or array.", nb::str(name).c_str());
    Vector values = input(space.runtime(), nb::borrow<VectorLike>(given));
    const bool is_vector = space.dimension() > 1 && values.size() == Size{space.nodes()} * space.dimension();
    const auto shape =
        space.runtime().communicator().all(is_vector) ? ResultField::Shape::vector : ResultField::Shape::plain;
    all.push_back({nb::cast<std::string>(name), std::move(values), shape});
  }
  writer.method.write(path, all, time);
}

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<Result>(module, "Result", "What a solve took.")
      .def_ro("linear_iterations", &Result::linear_iterations)
      .def_ro("newton_iterations", &Result::newton_iterations)
      .def_ro("residual", &Result::residual);
  bind_quantities(module);
  bind_gradients(module);

  solver_class<Solver>(module, "Solver", "Solves F(u) = 0, linear or not, and keeps its set-up between solves.")
      .def(
          "solve",
          [](Solver& self, const VectorLike& u, double time) {
            Vector values = output(self.space, u);
            return self.method.solve(values, time);
          },
          crossing, "u"_a, "time"_a = 0.0, "In place, from the first guess in u.")
      .def(
          "gradient",
          [](Solver& self, const Objective& objective, const VectorLike& u) {
            return OnSpace<Gradient>{self.method.gradient(objective, input(self.space, u)), self.space};
          },
          crossing, "objective"_a, "u"_a, "At the solution u, by one linear solve.")
      .def_prop_ro("method", [](const Solver& self) { return self.method.method(); });
  solver_class<Stepper>(module, "ImplicitStepper", "Steps of second order for F(u, at.u_t, t) = 0.")
      .def(
          "advance",
          [](Stepper& self, const VectorLike& u, double time, double step) {
            Vector values = output(self.space, u);
            return self.method.advance(values, time, step);
          },
          crossing, "u"_a, "time"_a, "step"_a);

  using Writer = OnSpace<ResultWriter>;
  nb::class_<Writer>(module, "ResultWriter", "Writes .vtkhdf files of values at a space's nodes.")
      .def(
          "__init__", [](Writer* self, const Space& space) { new (self) Writer{ResultWriter(space), space}; },
          "space"_a)
      .def("write", write_results, crossing, "path"_a, "fields"_a, "time"_a = 0.0,
           "A field with a component for each direction is a vector.");
}

}  // namespace kiln::python
