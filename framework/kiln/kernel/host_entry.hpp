// How the library calls a kernel that was compiled for the host: each has an entry in a table that the JIT appends.
#pragma once

#include "kiln/kernel/entry.hpp"

#if !KILN_GPU

namespace kiln::kernel {

struct HostEntry {
  void (*run)(const void* const* arguments, int blocks, char* shared);
  int parameter_count;
  const int* parameter_sizes;
};

template <auto function, class = decltype(function)>
struct Thunk {
  static_assert(sizeof(function) == 0, "A kernel is a function that returns void");
};

template <auto function, class... Parameters>
struct Thunk<function, void (*)(Parameters...)> {
  // A constructor, because only braces evaluate their arguments from left to right.
  struct Call {
    Call(const Parameters&... values) { function(values...); }
  };

  static void run(const void* const* arguments, int blocks, char* shared) {
    for (int block = 0; block < blocks; ++block) {
      running_block = {block, blocks, shared};
      [[maybe_unused]] const void* const* next = arguments;
      Call{*static_cast<const Parameters*>(*next++)...};
    }
  }

  static constexpr int sizes[] = {sizeof(Parameters)..., 0};
  static constexpr HostEntry entry{run, sizeof...(Parameters), sizes};
};

}  // namespace kiln::kernel

#endif
