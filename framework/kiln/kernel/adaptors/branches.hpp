// Lets a QFunction branch on its values although a CPU calls it for a whole SIMD batch.
#pragma once

#include "kiln/kernel/element/sizes.hpp"
#include "kiln/kernel/shapes.hpp"

namespace kiln::kernel {

/// The results as Outputs, with plain numbers made packs.
template <class... T>
KILN_INLINE auto as_outputs(const Outputs<T...>& results, const auto&... earlier) {
  if constexpr (sizeof...(T) == 0) {
    return Outputs{earlier...};
  } else {
    const auto widen = []<class N>(const N& number) { return Common<N, Real>(number); };
    return as_outputs(results.tail, earlier..., map_numbers(results.head, widen));
  }
}

template <class T>
KILN_INLINE auto as_outputs(const T& result) {
  return as_outputs(Outputs<T>(result));
}

/// Calls a general QFunction once for each path that the lanes take through it, and keeps each lane's own result. For
/// one that never branches, the compiler removes the loop.
template <class Function>
struct Branching {
  Function function;

  KILN_INLINE explicit Branching(const void* context) : function(context) {}

  KILN_INLINE auto operator()(const auto&... arguments) const {
#if KILN_GPU
    return as_outputs(function(arguments...));
#else
    constexpr unsigned all = (1U << lanes) - 1;
    decltype(as_outputs(function(arguments...))) results{};
    for (unsigned left = all; left != 0; left &= ~branch_state.following) {
      branch_state = {__builtin_ctz(left), left};
      const auto path = as_outputs(function(arguments...));
      if (branch_state.following == all) return path;
      const auto took_it = Real::by_lane([](int lane) { return branch_state.following >> lane & 1U; }) > 0;
      visit_numbers([&](auto& kept, const auto& found) { kept = select(took_it, found, kept); }, results, path);
    }
    return results;
#endif
  }
};

}  // namespace kiln::kernel
