#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/jit/kernel.hpp"

namespace kiln {

/// What a compiler made of a source.
struct Binary {
  /// A CUBIN or a shared library.
  std::string image;
  /// For each of the source's kernels, on a GPU: its name in the image, the sizes of its parameters, and its needs as
  /// the assembler reported them.
  std::vector<std::string> symbols;
  std::vector<std::vector<int>> parameter_sizes;
  std::vector<KernelAttributes> attributes;
};

/// A source, compiled and loaded on the device: a cheap, shared handle.
class Module {
 public:
  struct Contents {
    std::string name;
    Binary binary;
    std::vector<std::string> kernel_names;
    std::vector<Kernel> kernels;
  };

  Module() = default;
  explicit Module(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  explicit operator bool() const { return contents_ != nullptr; }

  /// One of the source's `kernels`; spaces do not matter. The error for another name lists those that exist.
  Kernel kernel(std::string_view name) const;
  std::string_view image() const { return contents_->binary.image; }

 private:
  std::shared_ptr<const Contents> contents_;
};

}  // namespace kiln
