#include <sstream>
#include <utility>

#include "kiln/jit/compilers/assembler.hpp"
#include "kiln/jit/compilers/compiler.hpp"

namespace kiln::internal {
namespace {

constexpr std::string_view entry_variable = "kiln_entry_";
constexpr const char* bitcode_name = "libdevice.bc";

Program find_clang() {
  if (const std::string chosen = environment("KILN_CLANG"); !chosen.empty()) {
    if (auto program = Program::find({chosen})) return *program;
    throw InputError("KILN_CLANG is '{}', which is not a program. It names Clang 19 or later, without options.",
                     chosen);
  }
  if (auto program = Program::find({"clang++-22", "clang++-21", "clang++-20", "clang++-19", "clang++"}))
    return *program;
  throw InputError("Cannot find Clang. Install version 19 or later (apt install clang-19), or name it in KILN_CLANG.");
}

std::filesystem::path libdevice() { return toolkit_file("nvvm/libdevice/libdevice.10.bc"); }

// Removes the lines ".global .u64 kiln_entry_N = SYMBOL;", and gives their symbols.
std::vector<std::string> take_symbols(std::string& ptx, std::size_t count) {
  std::vector<std::string> symbols(count);
  std::istringstream lines(std::exchange(ptx, ""));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t name = line.find(fmt::format(" {}", entry_variable)), value = line.find(" = ");
    if (name == std::string::npos || value == std::string::npos) {
      ptx += line + '\n';
    } else {
      symbols.at(std::stoul(line.substr(name + 1 + entry_variable.size()))) =
          line.substr(value + 3, line.find(';') - value - 3);
    }
  }
  return symbols;
}

class ClangCompiler : public Compiler {
 public:
  // One that the user names must be there.
  explicit ClangCompiler(std::string architecture) : architecture_(std::move(architecture)) {
    if (!environment("KILN_CLANG").empty()) find_clang();
  }

  std::string identity() const override { return "Clang"; }

  std::string tools(const Unit& /*unit*/) const override {
    return fmt::format("{}\n{}\n{}", find_clang().identity(), Assembler(architecture_).identity(),
                       libdevice().string());
  }

  std::vector<std::string> options(const Unit& /*unit*/) const override {
    // PTX 8.0 is that of CUDA 12.0, and architectures from sm_100 on need a later one.
    const bool is_recent = architecture_.size() > std::string_view("sm_90").size();
    return {"-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=" + architecture_,
            is_recent ? "--cuda-feature=+ptx88" : "--cuda-feature=+ptx80", "-nocudainc", "-nocudalib", "-nostdinc++",
            "-Wno-unknown-cuda-version", "-include", "__clang_cuda_builtin_vars.h", "-Xclang", "-mlink-builtin-bitcode",
            "-Xclang", bitcode_name, "-std=c++20", "-O3",
            // As NVRTC does. A lambda that stayed a call would force all that it captures into local memory.
            "-mllvm", "-inline-threshold=1000000", "-fno-exceptions", "-Werror=return-type", "-S", Unit::main_name,
            "-o", "kernels.ptx"};
  }

  std::string epilogue(const Unit& unit) const override {
    std::string variables;
    for (int k = 0; const std::string& kernel : unit.source().kernels) {
      variables += fmt::format("extern \"C\" {{ __device__ auto {}{} = &{}; }}\n", entry_variable, k++, kernel);
    }
    return variables;
  }

  Binary compile(const Unit& unit) const override {
    const TemporaryFolder folder;
    unit.write(folder.path(), epilogue(unit));
    std::filesystem::create_symlink(libdevice(), folder / bitcode_name);
    const Program::Result result = find_clang().run(options(unit), folder);
    if (!result.succeeded) reject(unit, architecture_ + " with Clang", result.output);
    std::string ptx = folder.read("kernels.ptx");
    const std::vector<std::string> symbols = take_symbols(ptx, unit.source().kernels.size());
    return Assembler(architecture_).assemble(ptx, linked(unit), symbols);
  }

 private:
  std::string architecture_;
};

}  // namespace

std::unique_ptr<Compiler> clang_compiler(const std::string& architecture) {
  return std::make_unique<ClangCompiler>(architecture);
}

}  // namespace kiln::internal
