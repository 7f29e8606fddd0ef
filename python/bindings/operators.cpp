// QFunctions, operators, Jacobians and fixed values.
#include <nanobind/stl/variant.h>

#include "kiln/operator/operator.hpp"
#include "sharing.hpp"

namespace kiln::python {
namespace {

using Numbers = std::variant<double, std::vector<double>>;
using Defines = std::map<std::string, std::string>;
using Folders = std::vector<std::filesystem::path>;

QFunction set_fields(QFunction& function, const nb::kwargs& fields) {
  for (const auto& [name, value] : fields) {
    const nb::object flat = nb::module_::import_("numpy").attr("ravel")(value).attr("tolist")();
    std::vector<double> numbers;
    if (!nb::try_cast(flat, numbers)) throw InputError("The field '{}' takes numbers.", nb::cast<std::string>(name));
    function.set(nb::cast<std::string>(name), numbers);
  }
  return function;
}

Numbers get_field(const QFunction& function, const std::string& name) {
  const std::vector<double> values = function.context().get(name);
  const bool is_single = std::ranges::find(function.context().fields(), name, &Context::Field::name)->length == 0;
  return is_single ? Numbers(values.front()) : Numbers(values);
}

void bind_qfunctions(nb::module_& module) {
  nb::class_<QFunction>(module, "QFunction", "A C++ struct that acts at one point, and the values of its fields.")
      .def_static(
          "from_source",
          [](const Runtime& runtime, const std::string& text, const std::string& name, const Defines& defines,
             const Folders& folders) {
            return QFunction::from_source(runtime, text, name, {folders, {defines.begin(), defines.end()}});
          },
          "runtime"_a, "text"_a, "name"_a, nb::kw_only(), "defines"_a = Defines(), "include_folders"_a = Folders())
      .def_static(
          "from_file",
          [](const Runtime& runtime, const std::filesystem::path& header, const std::string& name,
             const Defines& defines, const Folders& folders) {
            return QFunction::from_file(runtime, header, name, {folders, {defines.begin(), defines.end()}});
          },
          "runtime"_a, "header"_a, "name"_a, nb::kw_only(), "defines"_a = Defines(), "include_folders"_a = Folders())
      .def_static("from_rust", &QFunction::from_rust, "runtime"_a, "crate"_a, "name"_a)
      .def_prop_ro("name", &QFunction::name)
      .def("set", set_fields, "Sets fields by name, as in set(conductivity=2). Nothing is compiled.")
      .def("get", get_field, "field"_a)
      .def("bake", &QFunction::bake, "field"_a, nb::rv_policy::copy);

  nb::class_<Quadrature>(module, "Quadrature")
      .def_static("gauss", &Quadrature::gauss, "count"_a)
      .def_static("lobatto", &Quadrature::lobatto, "count"_a)
      .def_static("exact_to", &Quadrature::exact_to, "degree"_a);
  nb::class_<Over>(module, "Over", "Where a QFunction acts: in a region, or on a boundary.")
      .def(nb::init<std::string, std::string, std::optional<Quadrature>>(), "region"_a = "all", "boundary"_a = "",
           "quadrature"_a = nb::none());
}

void bind_fields(nb::module_& module) {
  using Values = std::optional<VectorLike>;
  nb::class_<Field>(module, "Field", "A known field, or an argument or result of a general QFunction.")
      .def_static(
          "value",
          [](const Space& space, const Values& values) {
            return values ? Field::value(space, output(space, *values)) : Field::value(space);
          },
          crossing, "space"_a, "vector"_a = nb::none(), "An operator sees later changes of the vector or array.")
      .def_static(
          "gradient",
          [](const Space& space, const Values& values) {
            return values ? Field::gradient(space, output(space, *values)) : Field::gradient(space);
          },
          crossing, "space"_a, "vector"_a = nb::none())
      .def_static(
          "several",
          [](const std::map<std::string, Field>& known) { return Field::several({known.begin(), known.end()}); },
          "known"_a)
      .def_static("coordinates", &Field::coordinates)
      .def_static("jacobian", &Field::jacobian)
      .def_static("weight", &Field::weight)
      .def_static("measure", &Field::measure)
      .def_static("normal", &Field::normal)
      .def_static("time", &Field::time);
}

void bind_constraints(nb::module_& module) {
  nb::class_<Constraints>(module, "Constraints",
                          "Unknowns with fixed values. Where groups meet, the later value holds.")
      .def(nb::init<const Space&>(), "space"_a)
      .def("of", &Constraints::of, "field"_a)
      .def(
          "fix",
          [](Constraints& self, const std::string& group, const std::variant<double, QFunction>& value,
             std::optional<int> component) {
            const int which = component.value_or(Constraints::all_components);
            return std::visit([&](const auto& given) { return self.fix(group, given, which); }, value);
          },
          "group"_a, "value"_a, "component"_a = nb::none())
      .def(
          "impose",
          [](const Constraints& self, const VectorLike& u, double time) {
            Vector values = output(self.space(), u);
            self.impose(values, time);
          },
          crossing, "u"_a, "time"_a = 0.0)
      .def("fixed", [](const Constraints& self) { return to_numpy(self.fixed()); }, "This rank's fixed entries.");
}

// The library checks the sizes, with no message between ranks in any apply but the first.
template <class Map, bool Adds>
void apply(const Map& map, const VectorLike& x, const VectorLike& y) {
  Vector result = output(map.space().runtime(), y);
  const Vector argument = input(result.runtime(), x);
  if (overlap(argument, result)) throw InputError("x and y must be different vectors, with no memory in common.");
  if constexpr (std::is_same_v<Map, Operator>) {
    if (map.depends_on(result)) throw InputError("y must not be one of the operator's known fields.");
  }
  Adds ? map.apply_add(argument, result) : map.apply(argument, result);
}

template <class Map>
void bind_applies(nb::class_<Map>& type) {
  type.def_prop_ro("space", &Map::space, nb::rv_policy::copy, "That of x.")
      .def("apply", apply<Map, false>, crossing, "x"_a, "y"_a)
      .def("apply_add", apply<Map, true>, crossing, "x"_a, "y"_a);
}

void bind_jacobians(nb::module_& module) {
  nb::class_<SparseMatrix>(module, "SparseMatrix", "One rank's rows in CSR form, with global ids as columns.")
      .def_prop_ro("shape", [](const SparseMatrix& self) { return std::pair(self.global_rows, self.global_columns); })
      .def_prop_ro(
          "row_ids", [](const SparseMatrix& self) { return to_numpy(self.row_ids); }, nb::rv_policy::move)
      .def_prop_ro(
          "row_starts", [](const SparseMatrix& self) { return to_numpy(self.row_starts); }, nb::rv_policy::move)
      .def_prop_ro(
          "columns", [](const SparseMatrix& self) { return to_numpy(self.columns); }, nb::rv_policy::move)
      .def_prop_ro("values", [](const SparseMatrix& self) { return to_numpy(self.values); }, nb::rv_policy::move);

  nb::class_<Jacobian> type(module, "Jacobian", "An operator's derivative. kiln.scipy makes SciPy's objects of it.");
  bind_applies(type);
  type.def_prop_ro("constraints", &Jacobian::constraints, nb::rv_policy::copy)
      .def(
          "linearize_at",
          [](Jacobian& self, const VectorLike& u) { self.linearize_at(input(self.space().runtime(), u)); }, crossing,
          "u"_a)
      .def("is_symmetric", &Jacobian::is_symmetric, crossing)
      .def("diagonal", &Jacobian::diagonal, crossing)
      .def("matrix", &Jacobian::matrix, crossing)
      .def("block", &Jacobian::block, "row"_a, "column"_a)
      .def("transposed", &Jacobian::transposed);
}

Jacobian jacobian_of(const Operator& f, const std::optional<VectorLike>& u,
                     const std::optional<Constraints>& constraints, const std::string& tangent) {
  const JacobianOptions options{constraints, enumerator<Tangent>(tangent, {"auto", "stored", "recomputed"})};
  return u ? f.jacobian(input(f.space(), *u), options) : f.jacobian(options);
}

Vector transposed_derivative(const Operator& f, const VectorLike& u, const VectorLike& weights,
                             const std::optional<VectorLike>& known) {
  const Runtime& runtime = f.space().runtime();
  const Vector at = input(f.space(), u), by = input(runtime, weights);
  return known ? f.transposed_derivative(at, by, input(runtime, *known)) : f.transposed_derivative(at, by);
}

}  // namespace

void bind_operators(nb::module_& module) {
  bind_qfunctions(module);
  bind_fields(module);
  bind_constraints(module);
  bind_jacobians(module);
  using Fields = std::vector<Field>;
  nb::class_<Operator> type(module, "Operator", "A sum of terms F(u), each a QFunction applied by one fused kernel.");
  bind_applies(type);
  type.def(
          "__init__",
          [](Operator* self, const Space& space, const QFunction& form, const std::optional<Over>& over,
             const std::optional<Field>& known) { new (self) Operator(space, form, over.value_or(Over()), known); },
          "space"_a, "form"_a, "over"_a = nb::none(), "known"_a = nb::none(), "A weak form.")
      .def(
          "__init__",
          [](Operator* self, const QFunction& function, const Fields& inputs, const Fields& outputs,
             const std::optional<Over>& over) {
            new (self) Operator(function, inputs, outputs, over.value_or(Over()));
          },
          "function"_a, "inputs"_a, "outputs"_a, "over"_a = nb::none(), "A general QFunction.")
      .def(
          "__add__", [](const Operator& a, const Operator& b) { return a + b; }, nb::is_operator())
      .def("set_time", &Operator::set_time, "time"_a)
      .def(
          "set_near_null_space",
          [](Operator& self, const std::string& modes) {
            return self.set_near_null_space(enumerator<bool>(modes, {"constants", "rigid"}) ? rigid_rotations
                                                                                            : NearNullSpace());
          },
          "modes"_a, "'constants', or 'rigid' for a displacement.")
      .def("jacobian", jacobian_of, crossing, "u"_a = nb::none(), nb::kw_only(), "constraints"_a = nb::none(),
           "tangent"_a = "auto")
      .def(
          "derivative",
          [](const Operator& self, const VectorLike& u, const QFunction& function, const std::string& field,
             int entry) {
            const Parameter parameter(function, field, entry);
            if (!self.depends_on(parameter)) throw InputError("This {} is not in the operator.", function.name());
            return self.derivative(input(self.space(), u), parameter);
          },
          crossing, "u"_a, "function"_a, "field"_a, "entry"_a = 0, "dF/dp at u, for a field of a QFunction.")
      .def("transposed_derivative", transposed_derivative, crossing, "u"_a, "weights"_a, "known"_a = nb::none(),
           "The derivative of weights . F at u: by u, or by the vector of a known field.");
}

}  // namespace kiln::python
