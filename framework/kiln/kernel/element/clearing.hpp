// Zeroing the result a little ahead of the elements that add to it, while they work. The zeros are then still in the
// cache, so that memory sees the result only once. See Clearing for the order of blocks.
#pragma once

#include "kiln/kernel/element/sizes.hpp"
#include "kiln/kernel/entry.hpp"

namespace kiln::kernel {

/// A GPU's block does it together. A small block is soon the one that all others wait for, so it writes pairs.
KILN_INLINE void clear_entries(Scalar* to, int count) {
#if KILN_GPU
  struct alignas(2 * sizeof(Scalar)) Pair {
    Scalar first, second;
  };
  if (thread_index() == 0) to[0] = to[count - 1] = 0;
  const int skipped = reinterpret_cast<unsigned long>(to) % sizeof(Pair) == 0 ? 0 : 1, pairs = (count - skipped) / 2;
  // Only whole warps write whole cache lines.
  const int step = thread_count() < 32 ? thread_count() : thread_count() / 32 * 32;
  KILN_NO_UNROLL for (int i = thread_index() < step ? thread_index() : pairs; i < pairs; i += 4 * step) {
    Pair* first = reinterpret_cast<Pair*>(to + skipped) + i;
    repeat<4>([&](int k) {
      if (i + k * step < pairs) first[k * step] = {};
    });
  }
#else
  __builtin_memset(to, 0, count * sizeof(Scalar));
#endif
}

/// Sets the nodes from `first` up to `last` to zero, as far as there are any.
KILN_INLINE void clear_nodes(const Clearing& clearing, long first, long last) {
  if (first >= clearing.nodes) return;
  const int count = static_cast<int>((last < clearing.nodes ? last : clearing.nodes) - first);
  KILN_NO_UNROLL for (int c = 0; c < clearing.components; ++c) {
    clear_entries(static_cast<Scalar*>(clearing.values) + c * clearing.nodes + first, count);
  }
}

#if KILN_GPU

/// A block's part in a launch that may clear. It only ever waits for blocks with lower indices, which a GPU has started
/// before it.
class ClearingBlock {
 public:
  KILN_INLINE explicit ClearingBlock(const Clearing& clearing) : clearing_(clearing) {}

  KILN_INLINE bool clears() const { return is_on() && (place() < 0 || place() == group() << clearing_.group_bits); }
  /// Of a block that does not clear, among all such.
  KILN_INLINE int worker() const { return is_on() ? place() - group() - 1 : block_index(); }

  KILN_INLINE void clear() const {
    const int number = place() < 0 ? block_index() : clearing_.front + group(), stage = number / Clearing::stage;
    clear_nodes(clearing_, long{number} * clearing_.chunk, (number + 1L) * clearing_.chunk);
    barrier();
    if (number == 0) {
      KILN_NO_UNROLL for (const int k : block_points(clearing_.stages)) clearing_.next[k * Clearing::spacing] = 0;
    }
    if (thread_index() != 0) return;
    if (stage >= Clearing::window) wait_for(stage - Clearing::window, 0);
    asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(count_of(stage)) : "memory");
  }

  /// Asks early, so that the answer is there when it is needed. One from the L1 cache will do, since counts only grow.
  KILN_INLINE void look() {
    if (watches()) asm volatile("ld.global.ca.s32 %0, [%1];" : "=r"(seen_) : "l"(count_of(watched_stage())));
  }

  /// After a barrier that follows, the block may add to its nodes.
  KILN_INLINE void wait() const {
    if (watches()) wait_for(watched_stage(), seen_);
  }

 private:
  KILN_INLINE bool is_on() const { return clearing_.values != nullptr; }
  KILN_INLINE int place() const { return block_index() - clearing_.front; }
  KILN_INLINE int group() const { return place() >> clearing_.group_bits; }

  /// A block's first threads each watch one stage of the window.
  KILN_INLINE bool watches() const { return is_on() && thread_index() < Clearing::window && watched_stage() >= 0; }
  KILN_INLINE int watched_stage() const { return (group() + clearing_.lead) / Clearing::stage - thread_index(); }

  KILN_INLINE int* count_of(int stage) const { return clearing_.cleared + stage * Clearing::spacing; }

  /// To acquire would empty the L1 cache. There is no need: additions are made in the L2 cache, which has the zeros.
  KILN_INLINE int cleared(int stage) const {
    int count;
    asm volatile("ld.relaxed.gpu.global.s32 %0, [%1];" : "=r"(count) : "l"(count_of(stage)) : "memory");
    return count;
  }

  KILN_INLINE void wait_for(int stage, int seen) const {
    // Asking without a pause would hold up the very additions that it waits for.
    KILN_NO_UNROLL while (seen < Clearing::stage && (seen = cleared(stage)) < Clearing::stage) {
      if constexpr (__CUDA_ARCH__ >= 700) asm volatile("nanosleep.u32 500;");
    }
  }

  const Clearing& clearing_;
  int seen_ = 0;
};

#endif

}  // namespace kiln::kernel
