// The layout of a block's dynamic shared memory. The host takes its size for the launch and the kernel takes its
// slices, so the two cannot disagree:
//
//   struct Scratch : kiln::SharedLayout {
//     kiln::SharedSlice<char> flags;
//     kiln::SharedSlice<double> sums;
//     constexpr Scratch(int n) : flags(add<char>(n)), sums(add<double>(n)) {}
//   };
//
// The host launches with Scratch(n).bytes(), and the kernel works in kiln::shared(Scratch(n).sums).
#pragma once

namespace kiln {

template <class T>
struct SharedSlice {
  long offset = 0;  ///< In bytes.
  long count = 0;
};

class SharedLayout {
 public:
  /// Of the start of shared memory, and so the most that a slice can have.
  static constexpr long max_alignment = 64;

  /// Appends `count` values, at the next multiple of the alignment.
  template <class T, long alignment = alignof(T)>
  constexpr SharedSlice<T> add(long count) {
    static_assert(alignment % alignof(T) == 0 && max_alignment % alignment == 0);
    const long offset = (bytes_ + alignment - 1) / alignment * alignment;
    bytes_ = offset + count * static_cast<long>(sizeof(T));
    return {offset, count};
  }

  constexpr long bytes() const { return bytes_; }

 private:
  long bytes_ = 0;
};

}  // namespace kiln
