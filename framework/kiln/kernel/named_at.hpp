// The `at` of named fields. The host writes a struct `Names` for them, which has
//   unknowns            how many of the fields are unknown; the known ones follow
//   components          how many components the unknown ones have together
//   At<Base, T...>      an Everywhere, with a member for the value, the gradient and the rate of each field in turn
#pragma once

#include "kiln/kernel/shapes.hpp"

namespace kiln::kernel {

template <class Real, int Dimension>
struct Everywhere {
  Vec<Real, Dimension> x;
  Real t;
  Vec<Real, Dimension> normal;
  Real element_volume;
  Real dt;  ///< The time since the state was committed.
};

template <class Names, class Real, int Dimension, class... Parts>
KILN_INLINE auto named_at(const Everywhere<Real, Dimension>& everywhere, const Parts&... parts) {
  return typename Names::template At<Everywhere<Real, Dimension>, Parts...>{everywhere, parts...};
}

/// Count of the Total components of a value, from First on.
template <int Total, int First, int Count>
KILN_INLINE auto components_of(const auto& value) {
  return by_component<Count>([&](int c) { return component_of<Total>(value, First + c); });
}

/// Lets a function of named fields take a plain At, whose u has the components of all of them.
template <class Function, class Names, int... Components>
struct ByName {
  Function function;

  KILN_INLINE explicit ByName(const void* context) : function(context) {}

  KILN_INLINE auto operator()(const auto& at) const { return call<0, Components..., 0>(at); }

 private:
  template <int First, int Count, int... Later>
  KILN_INLINE auto call(const auto& at, const auto&... parts) const {
    if constexpr (Count == 0) {
      using Common = Everywhere<decltype(at.t), decltype(at.x)::size>;
      return function(named_at<Names>(Common{at.x, at.t, at.normal, at.element_volume, 0}, parts...));
    } else {
      constexpr int total = (Components + ...);
      return call<First + Count, Later...>(at, parts..., components_of<total, First, Count>(at.u),
                                           components_of<total, First, Count>(at.grad_u),
                                           components_of<total, First, Count>(at.u_t));
    }
  }
};

}  // namespace kiln::kernel
