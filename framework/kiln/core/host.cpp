#include "kiln/core/host.hpp"

#include <Kokkos_Core.hpp>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace kiln::internal {

void start_kokkos() {
  if (Kokkos::is_initialized()) return;
  Kokkos::initialize();
  std::atexit([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

std::shared_ptr<void> allocate_host(Size bytes, const std::string& label) {
  start_kokkos();
  using Bytes = Kokkos::View<char*, Kokkos::HostSpace>;
  std::shared_ptr<Bytes> view;
  try {
    view = std::make_shared<Bytes>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), std::max<Size>(bytes, 1));
  } catch (const std::exception&) {
    return nullptr;
  }
  // Gathers over large arrays miss the TLB far less with huge pages. This is advice, so a refusal is harmless.
  constexpr std::size_t huge_page = 2 << 20;
  void* start = view->data();
  std::size_t length = bytes;
  if (std::align(huge_page, huge_page, start, length) != nullptr) madvise(start, length, MADV_HUGEPAGE);
  return {view, view->data()};
}

void push_profiling_region(const std::string& name) { Kokkos::Profiling::pushRegion(name); }

void pop_profiling_region() { Kokkos::Profiling::popRegion(); }

}  // namespace kiln::internal
