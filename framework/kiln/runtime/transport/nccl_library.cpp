#ifdef KILN_HAS_CUDA

#include "kiln/runtime/transport/nccl_library.hpp"

#include <dlfcn.h>

#include "kiln/device/cuda_libraries.hpp"

namespace kiln::internal {
namespace {

NcclLibrary load() {
  constexpr const char* file = "libnccl.so.2";
  void* handle = dlopen(file, RTLD_LAZY);
  if (handle == nullptr) handle = open_in_toolkit(file);
  if (handle == nullptr) return {.obstacle = "libnccl.so.2 is not on the library path"};
  NcclLibrary library;
  const auto look_up = [&]<class Pointer>(Pointer& function, const std::string& name) {
    function = reinterpret_cast<Pointer>(dlsym(handle, name.c_str()));
    if (function == nullptr) library.obstacle = "NCCL is too old to have " + name;
  };
  look_up(library.get_unique_id, "ncclGetUniqueId");
  look_up(library.comm_init_rank, "ncclCommInitRank");
  look_up(library.comm_destroy, "ncclCommDestroy");
  look_up(library.group_start, "ncclGroupStart");
  look_up(library.group_end, "ncclGroupEnd");
  look_up(library.send, "ncclSend");
  look_up(library.recv, "ncclRecv");
  look_up(library.all_reduce, "ncclAllReduce");
  look_up(library.get_error_string, "ncclGetErrorString");
  return library;
}

}  // namespace

const NcclLibrary& nccl() {
  static const NcclLibrary& library = *new NcclLibrary(load());
  return library;
}

}  // namespace kiln::internal

#endif
