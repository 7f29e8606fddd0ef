#include "kiln/jit/compilers/compiler.hpp"

#ifdef KILN_HAS_CUDA

#include <fmt/ranges.h>

#include <algorithm>

#include "kiln/device/cuda_libraries.hpp"
#include "kiln/jit/compilers/assembler.hpp"
#include "kiln/jit/compilers/nvrtc_pool.hpp"
#include "kiln/jit/compilers/ptx.hpp"

namespace kiln::internal {
namespace {

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw Error("NVRTC failed: {}.", nvrtc().nvrtcGetErrorString(result));
}

class NvrtcProgram {
 public:
  explicit NvrtcProgram(const std::vector<Unit::File>& files) {
    std::vector<const char*> names, texts;
    for (const Unit::File& file : files) {
      names.push_back(file.name.c_str());
      texts.push_back(file.text.c_str());
    }
    const int headers = static_cast<int>(files.size()) - 1;
    check(library_->nvrtcCreateProgram(&handle_, texts[0], names[0], headers, texts.data() + 1, names.data() + 1));
  }
  ~NvrtcProgram() { library_->nvrtcDestroyProgram(&handle_); }
  NvrtcProgram(const NvrtcProgram&) = delete;
  NvrtcProgram& operator=(const NvrtcProgram&) = delete;

  bool compile(const std::vector<std::string>& options, const std::vector<std::string>& kernels) {
    for (const std::string& kernel : kernels) check(library_->nvrtcAddNameExpression(handle_, kernel.c_str()));
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    const nvrtcResult result = library_->nvrtcCompileProgram(handle_, static_cast<int>(words.size()), words.data());
    if (result == NVRTC_ERROR_OUT_OF_MEMORY) check(result);
    return result == NVRTC_SUCCESS;
  }

  std::string symbol(const std::string& kernel) const {
    const char* lowered = nullptr;
    check(library_->nvrtcGetLoweredName(handle_, kernel.c_str(), &lowered));
    return lowered;
  }
  std::string log() const { return text(library_->nvrtcGetProgramLogSize, library_->nvrtcGetProgramLog); }
  std::string ptx() const { return text(library_->nvrtcGetPTXSize, library_->nvrtcGetPTX); }
  std::string cubin() const { return bytes(library_->nvrtcGetCUBINSize, library_->nvrtcGetCUBIN); }

 private:
  using Measure = nvrtcResult (*)(nvrtcProgram, std::size_t*);
  using Fetch = nvrtcResult (*)(nvrtcProgram, char*);

  std::string bytes(Measure measure, Fetch fetch) const {
    std::size_t size = 0;
    check(measure(handle_, &size));
    std::string result(size, '\0');
    check(fetch(handle_, result.data()));
    return result;
  }
  std::string text(Measure measure, Fetch fetch) const {
    const std::string terminated = bytes(measure, fetch);
    return terminated.substr(0, terminated.find('\0'));
  }

  std::shared_ptr<const NvrtcLibrary> library_ = borrow_nvrtc();
  nvrtcProgram handle_ = nullptr;
};

void require_support(const std::string& architecture) {
  int count = 0;
  check(nvrtc().nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtc().nvrtcGetSupportedArchs(known.data()));
  const int wanted = std::stoi(architecture.substr(architecture.find('_') + 1));
  if (std::ranges::count(known, wanted) > 0) return;
  throw InputError("Cannot compile for {}: CUDA {}.{} knows sm_{}. Use {} CUDA Toolkit.", architecture,
                   nvrtc().version / 1000, nvrtc().version % 1000 / 10, fmt::join(known, ", sm_"),
                   wanted < known.front() ? "an older" : "a newer");
}

class NvrtcCompiler : public Compiler {
 public:
  explicit NvrtcCompiler(std::string architecture) : architecture_(std::move(architecture)) {
    if (!nvrtc().obstacle.empty()) throw InputError("Cannot compile for a GPU: {}.", nvrtc().obstacle);
    require_support(architecture_);
  }

  std::string identity() const override { return fmt::format("NVRTC {}", nvrtc().version); }

  std::string tools(const Unit& unit) const override {
    return linked(unit).empty() ? "" : Assembler(architecture_).identity();
  }

  std::vector<std::string> options(const Unit& unit) const override {
    std::vector<std::string> options{"-std=c++20", "-default-device"};
    if (linked(unit).empty()) {
      options.insert(options.end(), {"-arch=" + architecture_, "--ptxas-options=-v"});
    } else {
      // PTX alone: the assembler joins it with the linked code.
      options.push_back("-arch=compute" + architecture_.substr(architecture_.find('_')));
    }
    // NVRTC's own cache needs the driver, and a hit in it has no ptxas log, from which registers are read.
    if (nvrtc().version >= 12090) options.emplace_back("--no-cache");
    return options;
  }

  std::string epilogue(const Unit& /*unit*/) const override { return ""; }

  Binary compile(const Unit& unit) const override {
    NvrtcProgram program(unit.files(epilogue(unit)));
    if (!program.compile(options(unit), unit.source().kernels)) reject(unit, architecture_, program.log());
    std::vector<std::string> symbols;
    for (const std::string& kernel : unit.source().kernels) symbols.push_back(program.symbol(kernel));
    const std::string ptx = program.ptx(), log = program.log();
    if (!linked(unit).empty()) return Assembler(architecture_).assemble(ptx, linked(unit), symbols);
    Binary binary{.image = program.cubin()};
    for (const std::string& symbol : symbols) describe_kernel(binary, symbol, ptx, log);
    return binary;
  }

 private:
  std::string architecture_;
};

}  // namespace

std::unique_ptr<Compiler> nvrtc_compiler(const std::string& architecture) {
  return std::make_unique<NvrtcCompiler>(architecture);
}

}  // namespace kiln::internal

#else

std::unique_ptr<kiln::internal::Compiler> kiln::internal::nvrtc_compiler(const std::string& /*architecture*/) {
  throw InputError("Cannot compile for a GPU: this Kiln was built without the CUDA Toolkit.");
}

#endif
