#include "kiln/jit/compilers/assembler.hpp"

#include "kiln/jit/compilers/ptx.hpp"

#ifdef KILN_HAS_CUDA
#include "kiln/device/cuda_libraries.hpp"
#endif

namespace kiln::internal {
namespace {

Program find_ptxas() {
  const std::filesystem::path path = toolkit_file("bin/ptxas");
  if (auto program = Program::find({path})) return *program;
  throw InputError("{} cannot be run.", path.string());
}

}  // namespace

std::filesystem::path toolkit_file(const std::string& name) {
#ifdef KILN_HAS_CUDA
  for (const std::string& toolkit : toolkit_folders()) {
    if (const auto path = std::filesystem::absolute(std::filesystem::path(toolkit) / name);
        std::filesystem::exists(path))
      return path;
  }
  throw InputError("Cannot find the CUDA Toolkit's {}. Install the Toolkit, and set CUDA_HOME to its folder.", name);
#else
  throw InputError("Cannot use {}: this Kiln was built without the CUDA Toolkit.", name);
#endif
}

Assembler::Assembler(std::string architecture) : architecture_(std::move(architecture)), program_(find_ptxas()) {}

Binary Assembler::assemble(const std::string& ptx, const std::string& linked_ptx,
                           const std::vector<std::string>& symbols) const {
  const TemporaryFolder folder;
  write_whole_file(folder / "kernels.ptx", linked_ptx.empty() ? ptx : joined_ptx(ptx, linked_ptx));
  const Program::Result result =
      program_.run({"-v", "-arch=" + architecture_, "kernels.ptx", "-o", "kernels.cubin"}, folder);
  if (!result.succeeded) throw InputError("Cannot assemble a kernel for {}:\n{}", architecture_, result.output);
  Binary binary{.image = folder.read("kernels.cubin")};
  for (const std::string& symbol : symbols) describe_kernel(binary, symbol, ptx, result.output);
  return binary;
}

}  // namespace kiln::internal
