#include "kiln/jit/compilers/nvrtc_pool.hpp"

#ifdef KILN_HAS_CUDA

#include <algorithm>
#include <array>
#include <mutex>

#include "kiln/device/cuda_libraries.hpp"

namespace kiln::internal {
namespace {

struct Instance {
  int users = 0;
  std::once_flag loaded;
  NvrtcLibrary library;
};

// Each copy takes over 100 MB, so it is made only when the others have this many users.
constexpr int users_of_one = 3, most_instances = 6;

}  // namespace

std::shared_ptr<const NvrtcLibrary> borrow_nvrtc() {
  // Never destroyed, because background threads may still compile at exit.
  static auto& instances = *new std::array<Instance, most_instances>;
  static std::mutex guard;
  Instance* chosen = nullptr;
  {
    const std::scoped_lock lock(guard);
    chosen = &*std::ranges::min_element(instances, {}, [](const Instance& one) { return one.users / users_of_one; });
    ++chosen->users;
  }
  std::call_once(chosen->loaded, [&] {
    chosen->library = chosen == instances.data() ? nvrtc() : load_nvrtc_copy();
    // The original makes the same binaries, only later.
    if (!chosen->library.obstacle.empty()) chosen->library = nvrtc();
  });
  return {&chosen->library, [chosen](const NvrtcLibrary*) {
            const std::scoped_lock lock(guard);
            --chosen->users;
          }};
}

}  // namespace kiln::internal

#else

std::shared_ptr<const kiln::internal::NvrtcLibrary> kiln::internal::borrow_nvrtc() { return nullptr; }

#endif
