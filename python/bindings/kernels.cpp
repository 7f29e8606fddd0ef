// The JIT on its own.
#include "sharing.hpp"

namespace kiln::python {
namespace {

template <class Code>
struct Loaded {
  Code code;
  Runtime runtime;
};

std::string bytes_of(const auto& value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

std::string pointer_to(const Runtime& runtime, nb::handle argument) {
  nb::ndarray<nb::c_contig> array;
  if (!nb::try_cast(argument, array, false)) {
    throw InputError("A kernel's argument is a number, a Vector or a writable, contiguous array, and not this {}.",
                     nb::inst_name(argument).c_str());
  }
  if (side_of(runtime, array.device_type(), array.device_id()) == Side::device) {
    Crossing::order_streams(runtime);
  } else if (runtime.device().is_gpu()) {
    throw InputError(
        "A kernel on the GPU cannot reach an array on the host. Give it one of CuPy's or PyTorch's, or a Vector.");
  }
  return bytes_of(array.data());
}

std::string packed(const Runtime& runtime, nb::handle argument) {
  if (nb::isinstance<nb::bool_>(argument)) return bytes_of(nb::cast<bool>(argument));
  if (nb::isinstance<nb::int_>(argument)) return bytes_of(nb::cast<long>(argument));
  if (nb::isinstance<nb::float_>(argument)) return bytes_of(nb::cast<double>(argument));
  if (nb::isinstance<Vector>(argument)) {
    return bytes_of(output(runtime, nb::borrow<VectorLike>(argument)).modify(Side::device).data());
  }
  if (nb::isinstance(argument, nb::module_::import_("numpy").attr("generic"))) {
    const nb::bytes raw(argument.attr("tobytes")());
    return {raw.c_str(), raw.size()};
  }
  return pointer_to(runtime, argument);
}

void launch(const Loaded<Kernel>& kernel, const Shape& shape, const nb::args& arguments) {
  std::vector<std::string> values;
  for (const nb::handle argument : arguments) values.push_back(packed(kernel.runtime, argument));
  std::vector<const void*> addresses(values.size());
  std::vector<int> sizes(values.size());
  std::ranges::transform(values, addresses.begin(), [](const std::string& value) { return value.data(); });
  std::ranges::transform(values, sizes.begin(), &std::string::size);
  kernel.code.launch_packed(shape, addresses, sizes);
  // NumPy knows of no queue.
  if (!kernel.runtime.device().is_gpu()) kernel.runtime.device().synchronize();
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<Loaded<Kernel>>(module, "Kernel",
                             "An int is passed as a long, a float as a double, and a NumPy scalar as its type.")
      .def(
          "launch_over",
          [](const Loaded<Kernel>& self, Size count, const nb::args& arguments) {
            launch(self, self.code.shape_over(count), arguments);
          },
          crossing, "count"_a, "arguments"_a,
          "With enough threads for kiln::points(count). The count is not passed on.")
      .def(
          "launch",
          [](const Loaded<Kernel>& self, Size blocks, int threads, const nb::args& arguments, Size shared_bytes) {
            launch(self, {blocks, threads, shared_bytes}, arguments);
          },
          crossing, "blocks"_a, "threads"_a, "arguments"_a, "shared_bytes"_a = 0);

  using Defines = std::map<std::string, std::string>;
  using Names = std::vector<std::string>;
  nb::class_<Loaded<Module>>(module, "Module", "C++ text, compiled for a runtime's device by way of the kernel cache.")
      .def(
          "__init__",
          [](Loaded<Module>* self, const Runtime& runtime, const std::string& text, const Names& kernels,
             const Defines& defines, const Names& folders) {
            const Source source{.text = text, .defines = defines, .include_folders = folders, .kernels = kernels};
            new (self) Loaded<Module>{runtime.jit().compile(source), runtime};
          },
          "runtime"_a, "text"_a, "kernels"_a, nb::kw_only(), "defines"_a = Defines(), "include_folders"_a = Names(),
          "Collective. `kernels` names the functions marked KILN_KERNEL that will be launched, such as 'scale<float>'.")
      .def(
          "kernel",
          [](const Loaded<Module>& self, const std::string& name) {
            return Loaded<Kernel>{self.code.kernel(name), self.runtime};
          },
          "name"_a);
}

}  // namespace kiln::python
