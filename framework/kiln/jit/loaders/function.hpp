#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kiln/device/device.hpp"
#include "kiln/jit/module.hpp"

namespace kiln::internal {

/// What a backend does for a Kernel. It keeps its code loaded.
class Function {
 public:
  virtual ~Function() = default;

  virtual void launch(const Shape& shape, const void* const* arguments) = 0;
  virtual Shape shape_over(Size count) = 0;
  virtual int blocks_per_multiprocessor(int threads, Size shared_bytes) = 0;

  std::string name;
  std::vector<int> parameter_sizes;
  KernelAttributes attributes;
};

using Functions = std::vector<std::shared_ptr<Function>>;

/// Loads the module's binary, and gives a function for each of its kernel names.
Functions load_on_host(const Module::Contents& module, const Device& device);
Functions load_on_gpu(const Module::Contents& module, const Device& device);

}  // namespace kiln::internal
