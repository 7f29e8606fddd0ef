#include "kiln/core/system.hpp"
#include "kiln/device/driver.hpp"
#include "kiln/jit/compilers/compiler.hpp"

namespace kiln::internal {
namespace {

Program find_host_compiler() {
  if (const std::string chosen = environment("KILN_CXX"); !chosen.empty()) {
    if (auto program = Program::find({chosen})) return *program;
    throw InputError("KILN_CXX is '{}', which is not a program. It names one C++20 compiler, without options.", chosen);
  }
  if (auto program = Program::find({KILN_BUILD_COMPILER, "c++"})) return *program;
  throw InputError(
      "Kernels for the CPU need a C++20 compiler. Install one (apt install g++), or name one in KILN_CXX.");
}

class HostCompiler : public Compiler {
 public:
  // One that the user names must be there.
  HostCompiler() {
    if (!environment("KILN_CXX").empty()) find_host_compiler();
  }

  std::string identity() const override { return cpu_; }
  std::string tools(const Unit& /*unit*/) const override { return find_host_compiler().identity(); }

  const std::string& linked(const Unit& unit) const override { return unit.source().linked.object_file; }

  std::vector<std::string> options(const Unit& unit) const override {
    std::vector<std::string> options{
        "-std=c++20", unit.source().optimisation == Optimisation::quick ? "-O1" : "-O3",
#ifdef __x86_64__
        "-march=native", "-mprefer-vector-width=512",
#else
        "-mcpu=native",
#endif
        "-ffp-contract=fast", "-fno-math-errno", "-fno-trapping-math", "-Werror=return-type", "-Wno-psabi",
        // Kernels need no C++ runtime, and linking without one is quicker.
        "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-fno-stack-protector", "-nostdinc++", "-nostdlib",
        "-fvisibility=hidden", "-shared", "-fPIC", "-pipe", Unit::main_name, "-o", "kernels.so"};
    if (!unit.source().linked.object_file.empty()) options.emplace_back(Unit::object_name);
    // Without libc, calls would bind to its oldest, slow memcpy.
    options.insert(options.end(), {"-lm", "-lc"});
    return options;
  }

  std::string epilogue(const Unit& unit) const override {
    std::string table =
        R"(extern "C" __attribute__((visibility("default"))) const kiln::kernel::HostEntry kiln_entries[] = {)";
    for (const std::string& kernel : unit.source().kernels)
      table += fmt::format("kiln::kernel::Thunk<&{} >::entry,\n", kernel);
    return table + "{}};";
  }

  Binary compile(const Unit& unit) const override {
    const TemporaryFolder folder;
    unit.write(folder.path(), epilogue(unit));
    const Program::Result result = find_host_compiler().run(options(unit), folder);
    if (!result.succeeded) reject(unit, "the CPU", result.output);
    return {.image = folder.read("kernels.so")};
  }

 private:
  std::string cpu_ = cpu_identity();
};

}  // namespace

std::unique_ptr<Compiler> host_compiler() { return std::make_unique<HostCompiler>(); }

}  // namespace kiln::internal
