// Meshes, spaces and vectors.
#include "kiln/mesh/box.hpp"
#include "kiln/mesh/file.hpp"
#include "kiln/mesh/refine.hpp"
#include "sharing.hpp"

namespace kiln::python {
namespace {

using Corner = std::optional<std::vector<double>>;

Mesh make_box(const Runtime& runtime, const std::vector<Size>& elements, const Corner& lower, const Corner& upper,
              const std::vector<std::string>& periodic, double kershaw, bool simplices) {
  Box box{.elements = elements, .kershaw = kershaw, .simplices = simplices};
  if (elements.empty() || elements.size() > 3) throw InputError("A box has 1, 2 or 3 counts of elements.");
  for (const auto& [given, corner] : {std::pair(&lower, &box.lower), std::pair(&upper, &box.upper)}) {
    if (!*given) continue;
    if ((*given)->size() != elements.size())
      throw InputError("A corner of this box has {} coordinates.", elements.size());
    std::ranges::copy(**given, corner->begin());
  }
  std::vector<std::string> axes{"x", "y", "z"};
  axes.resize(elements.size());
  for (const std::string& axis : periodic) box.periodic[enumerator<int>(axis, axes)] = true;
  return box_mesh(runtime.communicator(), box);
}

void bind_meshes(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh", "One rank's share of a mesh.")
      .def_prop_ro("dimension", &Mesh::dimension)
      .def_prop_ro("elements", &Mesh::elements)
      .def_prop_ro("global_elements", &Mesh::global_elements)
      .def_prop_ro(
          "groups",
          [](const Mesh& self) {
            std::vector<std::pair<std::string, int>> groups;
            for (const Group& group : self.groups()) groups.emplace_back(name_of(group), group.dimension);
            return groups;
          },
          "Their names and dimensions.");
  module.def("box_mesh", make_box, "runtime"_a, "elements"_a, nb::kw_only(), "lower"_a = nb::none(),
             "upper"_a = nb::none(), "periodic"_a = std::vector<std::string>(), "kershaw"_a = 1.0,
             "simplices"_a = false, "Its sides are xmin, xmax, ymin and so on.");
  module.def(
      "read_mesh",
      [](const Runtime& runtime, const std::filesystem::path& path, const std::string& simplices) {
        return read_mesh(runtime.communicator(), path, runtime.log(),
                         enumerator<Simplices>(simplices, {"split", "native"}));
      },
      "runtime"_a, "path"_a, nb::kw_only(), "simplices"_a = "split", "A Gmsh, Exodus II or Abaqus file.");
  module.def("refined", refined, "mesh"_a, "times"_a = 1);
}

NumpyArray<double> as_numpy(const Vector& vector, bool copies) {
  return copies ? to_numpy(vector.read()) : numpy_view(vector);
}

// Of two arguments, one must say which runtime they belong to.
const Runtime& runtime_of(const VectorLike& x, const VectorLike& y) {
  if (!nb::isinstance<Vector>(x) && !nb::isinstance<Vector>(y)) throw InputError("One of these must be a Vector.");
  return nb::cast<const Vector&>(nb::isinstance<Vector>(x) ? x : y).runtime();
}

void bind_vectors(nb::module_& module) {
  nb::class_<Vector>(module, "Vector", "One rank's own unknowns, as [component][node].")
      .def("__len__", &Vector::size)
      .def(
          "__array__",
          [](const Vector& self, nb::handle /*dtype*/, std::optional<bool> copies) {
            return as_numpy(self, copies.value_or(false));
          },
          crossing, "dtype"_a = nb::none(), "copy"_a = nb::none())
      // In the stub, this name hides the module from the methods after it.
      .def("numpy", as_numpy, crossing, nb::kw_only(), "copy"_a = false, "The values on the host, which stay shared.")
      .def("__dlpack__", dlpack_view, crossing, "The values where the kernels run, which stay shared.")
      .def("__dlpack_device__", dlpack_device)
      .def("fill", fill<double>, crossing, "value"_a)
      .def(
          "assign",
          [](Vector& self, const VectorLike& values) { copy(input(self.runtime(), values, self.size()), self); },
          crossing, "values"_a, "Copies the values in.")
      .def(
          "copy",
          [](const Vector& self) {
            Vector twin = like(self);
            copy(self, twin);
            return twin;
          },
          crossing)
      .def_prop_ro(
          "transfers",
          [](const Vector& self) { return std::pair(self.transfers().to_device, self.transfers().to_host); },
          "How often the values have moved to the device, and to the host.");
  module.def("norm", norm<double>, crossing, "x"_a, "The 2-norm over all ranks.");
  module.def(
      "dot",
      [](const VectorLike& x, const VectorLike& y) {
        return dot(input(runtime_of(x, y), x), input(runtime_of(x, y), y));
      },
      crossing, "x"_a, "y"_a, "Over all ranks.");
  module.def(
      "axpby",
      [](double a, const VectorLike& x, double b, const VectorLike& y) {
        Vector result = output(runtime_of(x, y), y);
        axpby(a, input(result.runtime(), x), b, result);
      },
      crossing, "a"_a, "x"_a, "b"_a, "y"_a, "y = a x + b y");
}

Space of_fields(const nb::typed<nb::dict, std::string, Space>& fields) {
  std::vector<NamedSpace> spaces;
  for (const auto& [name, space] : fields) spaces.push_back({nb::cast<std::string>(name), nb::cast<Space>(space)});
  return Space::of_fields(spaces);
}

std::vector<std::string> field_names(const Space& space) {
  std::vector<std::string> names(space.fields().size());
  std::ranges::transform(space.fields(), names.begin(), &NamedSpace::name);
  return names;
}

}  // namespace

void bind_spaces(nb::module_& module) {
  bind_meshes(module);
  bind_vectors(module);
  nb::class_<Space>(module, "Space", "Continuous elements of one degree, or several named fields of such.")
      .def(
          "__init__",
          [](Space* self, const Runtime& runtime, const Mesh& mesh, int degree, int components) {
            new (self) Space(runtime, mesh, {degree, components});
          },
          "runtime"_a, "mesh"_a, "degree"_a = 1, "components"_a = 1)
      .def_static("of_fields", of_fields, "fields"_a)
      .def_prop_ro("fields", field_names)
      .def("field", &Space::field, "name"_a)
      .def(
          "extract",
          [](const Space& self, const VectorLike& all, const std::string& name) {
            return self.extract(input(self, all), name);
          },
          crossing, "all"_a, "name"_a)
      .def(
          "insert",
          [](const Space& self, const VectorLike& part, const std::string& name, const VectorLike& all) {
            Vector whole = output(self, all);
            self.insert(input(self.field(name), part), name, whole);
          },
          crossing, "part"_a, "name"_a, "all"_a)
      .def("with_degree", &Space::with_degree, "degree"_a)
      .def("with_components", &Space::with_components, "components"_a)
      .def("as_vector", &Space::as_vector)
      .def_prop_ro("runtime", &Space::runtime, nb::rv_policy::copy)
      .def_prop_ro("mesh", &Space::mesh, nb::rv_policy::copy)
      .def_prop_ro("dimension", &Space::dimension)
      .def_prop_ro("degree", &Space::degree)
      .def_prop_ro("components", &Space::components)
      .def_prop_ro("size", &Space::size, "The length of this rank's vectors.")
      .def_prop_ro("global_size", &Space::global_size)
      .def(
          "vector",
          [](const Space& self, const std::optional<VectorLike>& array) {
            return array ? output(self, *array) : self.vector();
          },
          crossing, "array"_a = nb::none(), "A vector of zeros, or one that works in the array's memory.")
      .def(
          "coordinates",
          [](const Space& self) {
            return to_numpy(self.coordinates(),
                            {static_cast<std::size_t>(self.dimension()), static_cast<std::size_t>(self.nodes())});
          },
          "Of this rank's nodes: [dimension][node].")
      .def("node_ids", [](const Space& self) { return to_numpy(self.node_ids()); });
}

}  // namespace kiln::python
