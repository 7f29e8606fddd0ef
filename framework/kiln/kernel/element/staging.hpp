// Copies of a block's stored tangents or maps to shared memory, which run while it gathers and applies the basis.
#pragma once

#include "kiln/kernel/element/sizes.hpp"
#include "kiln/kernel/entry.hpp"

namespace kiln::kernel {

#if KILN_GPU

/// Items have `staged_numbers` each, which are pairs.
class Staging {
 public:
  KILN_INLINE Staging(Real* to, unsigned long* arrival) : to_(to), arrival_(arrival) {}

  KILN_INLINE const Real* of_item(int number) const { return to_ + number * staged_numbers; }

  KILN_INLINE void start(const Scalar* from, int items) const {
    if constexpr (in_bulk) {
      if (thread_index() == 0) start_bulk_copy(from, items * item_bytes);
    } else {
      constexpr int step = item_bytes % 16 == 0 ? 16 / sizeof(Scalar) : 2;
      KILN_NO_UNROLL for (const int i : block_points(items * (staged_numbers / step))) {
        start_copy<step * sizeof(Scalar)>(to_ + i * step, from + i * step);
      }
    }
  }

  /// A barrier must lie between `start` and this, and another follow.
  KILN_INLINE void finish() const {
    if constexpr (in_bulk) {
      for (unsigned has_arrived = 0; has_arrived == 0;) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(has_arrived)
                     : "r"(shared_address(arrival_))
                     : "memory");
      }
    } else if constexpr (__CUDA_ARCH__ >= 800) {
      asm volatile("cp.async.wait_all;" : : : "memory");
    }
  }

 private:
  static constexpr int item_bytes = staged_numbers * sizeof(Scalar);
  /// The copy engine takes no turns of the L1 cache, but a straight element's map is too small to be worth starting it.
  static constexpr bool in_bulk = __CUDA_ARCH__ >= 900 && item_bytes % 16 == 0 && item_bytes > 256;

  KILN_INLINE static unsigned shared_address(const void* pointer) {
    unsigned long address;
    asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(pointer));
    return static_cast<unsigned>(address);
  }

  KILN_INLINE void start_bulk_copy(const void* from, unsigned bytes) const {
    asm volatile(
        "{ .reg .b64 read_once;"
        "  createpolicy.fractional.L2::evict_first.b64 read_once, 1.0;"
        "  mbarrier.init.shared.b64 [%3], 1;"
        "  fence.proxy.async.shared::cta;"
        "  mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"
        "  cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
        "      [%0], [%1], %2, [%3], read_once; }"
        :
        : "r"(shared_address(to_)), "l"(from), "r"(bytes), "r"(shared_address(arrival_))
        : "memory");
  }

  /// Starts to copy 8 or 16 aligned bytes, past the registers.
  template <int Bytes>
  KILN_INLINE static void start_copy(void* to, const void* from) {
    if constexpr (__CUDA_ARCH__ < 800) {
      for (int i = 0; i < Bytes / 8; ++i) static_cast<long*>(to)[i] = static_cast<const long*>(from)[i];
    } else if constexpr (Bytes == 16) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(shared_address(to)), "l"(from));
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" : : "r"(shared_address(to)), "l"(from));
    }
  }

  Real* to_;
  unsigned long* arrival_;
};

#endif

/// One of Width neighbours in shared memory, which the compiler then reads with one instruction.
template <int Width>
KILN_INLINE Real read_staged(const Real* neighbours, int which) {
  struct alignas(Width * sizeof(Real)) Neighbours {
    Real numbers[Width];
  };
  const Neighbours all = *reinterpret_cast<const Neighbours*>(neighbours);
  return all.numbers[which];
}

}  // namespace kiln::kernel
