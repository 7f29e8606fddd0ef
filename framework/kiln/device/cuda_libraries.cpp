#ifdef KILN_HAS_CUDA

#include "kiln/device/cuda_libraries.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>

#include "kiln/core/error.hpp"
#include "kiln/core/memory_file.hpp"

#define KILN_QUOTE(name) #name
#define KILN_LOOK_UP(name) look_up(handle, KILN_QUOTE(name), library.name, library.obstacle);

namespace kiln::internal {
namespace {

constexpr int cuda_major = CUDA_VERSION / 1000;

template <class Pointer>
void look_up(void* handle, const char* name, Pointer& function, std::string& obstacle) {
  function = reinterpret_cast<Pointer>(dlsym(handle, name));
  if (function == nullptr) obstacle = fmt::format("the CUDA installation is too old to have {}", name);
}

std::string describe(const CudaLibrary& library, CUresult result) {
  const char *name = nullptr, *text = nullptr;
  library.cuGetErrorName(result, &name);
  library.cuGetErrorString(result, &text);
  return name != nullptr && text != nullptr ? fmt::format("{} ({})", text, name) : fmt::format("error {}", int{result});
}

CudaLibrary load_driver() {
  CudaLibrary library;
  void* handle = dlopen("libcuda.so.1", RTLD_NOW);
  if (handle == nullptr) return {.obstacle = "no NVIDIA driver (libcuda.so.1) was found"};
  KILN_DRIVER_FUNCTIONS(KILN_LOOK_UP)
  if (!library.obstacle.empty()) return library;
  int version = 0;
  library.cuDriverGetVersion(&version);
  if (const CUresult result = library.cuInit(0); result != CUDA_SUCCESS) {
    library.obstacle = "the NVIDIA driver reports: " + describe(library, result);
  } else if (version / 1000 < cuda_major) {
    library.obstacle =
        fmt::format("the NVIDIA driver is for CUDA {}, and Kiln was built with {}", version / 1000, cuda_major);
  }
  return library;
}

void* open_nvrtc(const std::string& file) {
  void* handle = open_in_toolkit(file);
  return handle != nullptr ? handle : dlopen(file.c_str(), RTLD_LAZY);
}

NvrtcLibrary load_nvrtc() {
  NvrtcLibrary library;
  const std::string file = fmt::format("libnvrtc.so.{}", cuda_major);
  void* handle = open_nvrtc(file);
  if (handle == nullptr) return {.obstacle = file + " was not found (set CUDA_HOME to the CUDA Toolkit's folder)"};
  KILN_NVRTC_FUNCTIONS(KILN_LOOK_UP)
  if (!library.obstacle.empty()) return library;
  int major = 0, minor = 0;
  library.nvrtcVersion(&major, &minor);
  library.version = 1000 * major + 10 * minor;
  if (constexpr int oldest = 12020; library.version < oldest) {
    return {.obstacle = fmt::format("NVRTC is version {}.{}, and Kiln's kernels need 12.2 or later", major, minor)};
  }
  // NVRTC asks the loader for this by name alone, which finds it off the loader's path only if it is loaded already.
  open_nvrtc(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  return library;
}

}  // namespace

std::vector<std::string> toolkit_folders() {
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* folder = std::getenv(variable)) folders.emplace_back(folder);
  }
  folders.insert(folders.end(), {KILN_CUDA_TOOLKIT, "/usr/local/cuda"});
  return folders;
}

void* open_in_toolkit(const std::string& file) {
  for (const std::string& toolkit : toolkit_folders()) {
    for (const char* folder : {"lib64", "lib"}) {
      if (void* handle = dlopen(fmt::format("{}/{}/{}", toolkit, folder, file).c_str(), RTLD_LAZY)) return handle;
    }
  }
  return nullptr;
}

const CudaLibrary& cuda() {
  // Never destroyed, because the caller's static objects may free device memory at exit.
  static const CudaLibrary& library = *new CudaLibrary(load_driver());
  return library;
}

const NvrtcLibrary& nvrtc() {
  static const NvrtcLibrary library = load_nvrtc();
  return library;
}

NvrtcLibrary load_nvrtc_copy() {
  NvrtcLibrary library{.version = nvrtc().version};
  // Going past a limit on the size of files would end the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) {
    return {.obstacle = "the size of files is limited"};
  }
  Dl_info original{};
  dladdr(reinterpret_cast<void*>(nvrtc().nvrtcVersion), &original);
  try {
    // The loader knows a file that it has loaded under any name, so this must be another file.
    const MemoryFile file("NVRTC");
    std::filesystem::copy_file(original.dli_fname, file.path(), std::filesystem::copy_options::overwrite_existing);
    void* handle = dlopen(file.path().c_str(), RTLD_LAZY);
    if (handle == nullptr) return {.obstacle = dlerror()};
    KILN_NVRTC_FUNCTIONS(KILN_LOOK_UP)
  } catch (const std::runtime_error& error) {
    library.obstacle = error.what();
  }
  return library;
}

void check(CUresult result, std::string_view doing) {
  if (result != CUDA_SUCCESS) throw Error("Cannot {}: {}.", doing, describe(cuda(), result));
}

}  // namespace kiln::internal

#endif
