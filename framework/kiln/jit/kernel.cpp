#include "kiln/jit/kernel.hpp"

#include <algorithm>
#include <limits>

#include "kiln/core/text.hpp"
#include "kiln/jit/loaders/function.hpp"

namespace kiln {
namespace {

void check_arguments(const internal::Function& function, std::span<const int> sizes) {
  const std::vector<int>& expected = function.parameter_sizes;
  if (sizes.size() != expected.size()) {
    throw InputError("The kernel {} takes {} arguments, but was given {}.", function.name, expected.size(),
                     sizes.size());
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != expected[i]) {
      throw InputError(
          "Argument {} of the kernel {} has {} bytes, but its parameter has {}. Pass the parameter's very type.", i + 1,
          function.name, sizes[i], expected[i]);
    }
  }
}

std::string without_spaces(std::string_view name) {
  std::string compact(name);
  std::erase(compact, ' ');
  return compact;
}

}  // namespace

internal::Function& Kernel::function() const {
  if (!function_) throw InputError("This kernel is empty. Kernels come from Module::kernel.");
  return *function_;
}

void Kernel::launch_packed(const Shape& shape, std::span<const void* const> addresses,
                           std::span<const int> sizes) const {
  check_arguments(function(), sizes);
  if (shape.blocks < 0 || shape.blocks > std::numeric_limits<int>::max() || shape.threads < 1 ||
      shape.shared_bytes < 0) {
    throw InputError("The kernel {} cannot be launched with {} blocks of {} threads and {} bytes of shared memory.",
                     function_->name, shape.blocks, shape.threads, shape.shared_bytes);
  }
  if (shape.blocks > 0) function_->launch(shape, addresses.data());
}

Shape Kernel::shape_over(Size count) const { return function().shape_over(count); }

KernelAttributes Kernel::attributes() const { return function().attributes; }

int Kernel::blocks_per_multiprocessor(int threads, Size shared_bytes) const {
  return function().blocks_per_multiprocessor(threads, shared_bytes);
}

Kernel Module::kernel(std::string_view name) const {
  if (!contents_) throw InputError("This module is empty. Modules come from Jit::compile.");
  const std::vector<std::string>& names = contents_->kernel_names;
  const auto found = std::ranges::find(names, without_spaces(name), without_spaces);
  if (found != names.end()) return contents_->kernels[found - names.begin()];
  throw InputError("{} has no kernel '{}'. {}", contents_->name, name,
                   names.empty() ? "Its source lists none under `kernels`." : internal::suggest(name, names));
}

}  // namespace kiln
