// The few type traits that kernels need, since they see no standard library.
#pragma once

#include "kiln/pointwise/target.hpp"

namespace kiln::kernel {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Choices>
inline constexpr bool is_one_of = (is_same<T, Choices> || ...);

template <class T>
concept Whole = is_one_of<T, bool, short, int, long, long long, unsigned, unsigned long, unsigned long long>;

/// A number of the language's own, such as a literal or a context field.
template <class T>
concept Plain = Whole<T> || is_one_of<T, float, double>;

/// For use inside decltype only.
template <class T>
T sample();

/// The type of the sum of values of these types.
template <class... T>
using Common = decltype((sample<T>() + ...));

template <class... T>
struct List {};

}  // namespace kiln::kernel
