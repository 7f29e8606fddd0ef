#pragma once

#include <string>
#include <vector>

#include "kiln/core/system.hpp"
#include "kiln/jit/module.hpp"

namespace kiln::internal {

/// A file of the CUDA Toolkit, such as "bin/ptxas". It is an InputError if no toolkit has it.
std::filesystem::path toolkit_file(const std::string& name);

/// CUDA's ptxas, for the PTX from Clang, and for NVRTC's when there is linked code.
class Assembler {
 public:
  explicit Assembler(std::string architecture);

  std::string identity() const { return program_.identity(); }

  /// The two texts are assembled as one module, so that ptxas allocates registers across the calls between them.
  /// nvJitLink cannot: it compiles each PTX input as relocatable code, whose calls spill many more registers.
  Binary assemble(const std::string& ptx, const std::string& linked_ptx, const std::vector<std::string>& symbols) const;

 private:
  std::string architecture_;
  Program program_;
};

}  // namespace kiln::internal
