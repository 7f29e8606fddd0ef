// What the files of the extension module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "kiln/core/text.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_runtime(nb::module_& module);
void bind_spaces(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_solvers(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_decks(nb::module_& module);

/// With Python's logging and Ctrl-C. The communicator is None or one of mpi4py's.
RuntimeOptions runtime_options(const std::string& backend, nb::handle communicator);

/// The enumerator whose name this is. The names are in the enumeration's order.
template <class Enumeration>
Enumeration enumerator(const std::string& name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError("'{}' is unknown. {}", name, internal::suggest(name, names));
  return static_cast<Enumeration>(found - names.begin());
}

template <class T>
using NumpyArray = nb::ndarray<nb::numpy, T>;

/// A copy, which is flat unless it is given a shape.
template <class Range>
auto to_numpy(const Range& values, std::vector<std::size_t> shape = {}) {
  using Values = std::vector<std::ranges::range_value_t<Range>>;
  auto kept = std::make_unique<Values>(values.begin(), values.end());
  if (shape.empty()) shape = {kept->size()};
  auto* data = kept->data();
  const nb::capsule owner(kept.release(), [](void* done) noexcept { delete static_cast<Values*>(done); });
  return NumpyArray<typename Values::value_type>(data, shape.size(), shape.data(), owner);
}

}  // namespace kiln::python
