#include "kiln/mesh/readers/exodus/netcdf_library.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "kiln/core/error.hpp"

namespace kiln::internal::exodus {
namespace {

template <class Pointer>
void look_up(void* handle, const char* name, Pointer& function) {
  function = reinterpret_cast<Pointer>(dlsym(handle, name));
  if (function == nullptr) throw Error("This netCDF library has no {}, which Exodus files need.", name);
}

// On another machine than the build's, the loader's own search finds it by name.
NetcdfLibrary load() {
  const std::filesystem::path built_with = KILN_NETCDF_LIBRARY;
  void* handle = dlopen((std::filesystem::exists(built_with) ? built_with : built_with.filename()).c_str(), RTLD_NOW);
  if (handle == nullptr) throw Error("Exodus files need the netCDF library, which cannot be loaded: {}.", dlerror());
  NetcdfLibrary library;
#define KILN_LOOK_UP(name) look_up(handle, #name, library.name);
  KILN_NETCDF_FUNCTIONS(KILN_LOOK_UP)
  return library;
}

}  // namespace

const NetcdfLibrary& netcdf() {
  static const NetcdfLibrary library = load();
  return library;
}

}  // namespace kiln::internal::exodus
