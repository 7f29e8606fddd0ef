#pragma once

#include "kiln/kernel/point_arguments.hpp"
#include "kiln/operator/qfunction.hpp"
#include "kiln/operator/sampling/element_field.hpp"

namespace kiln::internal {

/// The host's side of kernel/point_kernel.hpp. Everything here is collective.
class PointFunction {
 public:
  struct Sizes {
    int dimension;
    int results = 1;
    int components = 0, known_components = 0;
    /// With named fields, `components` counts those of all, and these are declare_names and each field's count.
    std::string names = {}, components_of_fields = {};
    bool gives_slopes = false;
  };

  PointFunction(QFunction function, Sizes sizes) : function_(std::move(function)), sizes_(std::move(sizes)) {
    compile();
  }

  /// Gives the function's attached inputs their values at the points of the next launches: values_of(field).
  template <class Values>
  void set_inputs(const Values& values_of) {
    std::vector<double> all;
    for (const auto& field : function_.inputs()) std::ranges::copy(values_of(*field), std::back_inserter(all));
    if (!all.empty()) inputs_ = {function_.runtime().device(), all, "inputs"};
  }

  /// The context and the inputs are filled in here.
  void launch(kernel::PointArguments arguments) {
    if (function_.context().version() != context_version_) compile();
    arguments.context = function_.context().memory().read(Side::device).data();
    if (inputs_.size() != arguments.count * std::ssize(function_.inputs())) {
      throw Error("{} uses inputs, which have no values at these points.", function_.name());
    }
    arguments.inputs = inputs_.read(Side::device).data();
    kernel_.launch_over(arguments.count, arguments);
  }

 private:
  void compile() {
    context_version_ = function_.context().version();
    Source source = function_.source();
    if (kernel_ && source.defines == defines_) return;
    defines_ = source.defines;
    std::string function = "KilnFunction";
    if (!sizes_.names.empty()) {
      source.text = "#include \"kiln/kernel/named_at.hpp\"\n" + sizes_.names + source.text;
      function = fmt::format("kiln::kernel::ByName<KilnFunction, kiln::kernel::Names{}>", sizes_.components_of_fields);
    }
    source.text = "#include \"kiln/kernel/point_kernel.hpp\"\n" + source.text;
    source.optimisation = Optimisation::quick;
    source.kernels = {fmt::format("kiln::kernel::point_kernel<{}, {}, {}, {}, {}, {}>", function, sizes_.dimension,
                                  sizes_.components, sizes_.known_components, sizes_.results, sizes_.gives_slopes)};
    kernel_ = function_.runtime().jit().compile_portable(source).kernel(source.kernels.front());
  }

  QFunction function_;
  Sizes sizes_;
  Kernel kernel_;
  Array<double> inputs_;
  Size context_version_ = 0;
  std::map<std::string, std::string> defines_;
};

/// The values of a function of the time alone. Collective.
inline std::vector<double> values_at_time(const QFunction& function, int dimension, int results, double time) {
  const Device& device = function.runtime().device();
  const Array<double> origin(device, std::vector<double>(dimension), "origin");
  Array<double> values(device, results, "values");
  PointFunction(function, {dimension, results})
      .launch({1, time, origin.read(Side::device).data(), values.write(Side::device).data(), 1});
  return {values.read().begin(), values.read().end()};
}

}  // namespace kiln::internal
