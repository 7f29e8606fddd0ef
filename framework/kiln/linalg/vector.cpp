#include "kiln/linalg/vector.hpp"

#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln {

using internal::for_each;
using internal::in;
using internal::inout;
using internal::out;
using internal::require_same_size;

void internal::require_same_size(const char* what, Size first, Size second) {
  if (first == second) return;
  throw InputError("{} needs vectors of one size, but got {} and {} entries. Do they belong to the same space?", what,
                   first, second);
}

template <class T>
BasicVector<T>::BasicVector(const Runtime& runtime, Size local_size, std::string label)
    : Array<T>(runtime.device(), local_size, std::move(label)), runtime_(runtime) {
  internal::prepare_loops(runtime);
}

Size internal::likely_ghosts(Size size) {
  constexpr double faces = 5;
  return static_cast<Size>(faces * std::pow(static_cast<double>(size), 2.0 / 3));
}

template <class T>
BasicVector<T> internal::with_ghost_room(const Runtime& runtime, Size size, std::string label) {
  BasicVector<T> vector(runtime, size, std::move(label));
  if (runtime.transport().queue) vector.set_room(2 * likely_ghosts(size));
  return vector;
}

template Vector internal::with_ghost_room(const Runtime&, Size, std::string);
template FloatVector internal::with_ghost_room(const Runtime&, Size, std::string);

template <class T>
void fill(BasicVector<T>& x, double value) {
  for_each(x.runtime(), x.size(), kernel::Fill<T>{static_cast<T>(value), out(x)});
}

// Braces evaluate from left to right, so a result that is also an argument is read before it is claimed for writing.

template <class From, class To>
void copy(const BasicVector<From>& from, BasicVector<To>& to) {
  require_same_size("copy", from.size(), to.size());
  for_each(to.runtime(), to.size(), kernel::ScaledCopy<From, To>{1, in(from), out(to)});
}

template <class T>
void scale(double a, BasicVector<T>& x) {
  axpby(a, x, 0, x);
}

template <class T>
void axpby(double a, const BasicVector<T>& x, double b, BasicVector<T>& y) {
  require_same_size("axpby", x.size(), y.size());
  if (b != 0) return combine(a, x, b, y, y);
  for_each(y.runtime(), y.size(), kernel::ScaledCopy<T, T>{static_cast<T>(a), in(x), out(y)});
}

template <class T>
void combine(double a, const BasicVector<T>& x, double b, const BasicVector<T>& y, BasicVector<T>& z) {
  require_same_size("combine", x.size(), y.size());
  require_same_size("combine", x.size(), z.size());
  for_each(z.runtime(), z.size(), kernel::Combine<T>{static_cast<T>(a), static_cast<T>(b), in(x), in(y), out(z)});
}

template <class T>
void multiply(const BasicVector<T>& x, const BasicVector<T>& y, BasicVector<T>& z) {
  require_same_size("multiply", x.size(), y.size());
  require_same_size("multiply", x.size(), z.size());
  for_each(z.runtime(), z.size(), kernel::Multiply<T>{in(x), in(y), out(z)});
}

template <class T>
void invert(BasicVector<T>& x) {
  for_each(x.runtime(), x.size(), kernel::Invert<T>{inout(x)});
}

template <class T>
double dot(const BasicVector<T>& x, const BasicVector<T>& y) {
  require_same_size("dot", x.size(), y.size());
  return internal::reduce(x.runtime(), x.size(), kernel::Dot<T>{in(x), in(y)})[0];
}

template <class T>
double norm(const BasicVector<T>& x) {
  return std::sqrt(dot(x, x));
}

template <class T>
double sum(const BasicVector<T>& x) {
  return internal::reduce(x.runtime(), x.size(), kernel::Total<T>{in(x)})[0];
}

#define KILN_INSTANTIATE(T)                                                                             \
  template class BasicVector<T>;                                                                        \
  template void fill(BasicVector<T>&, double);                                                          \
  template void copy(const BasicVector<T>&, Vector&);                                                   \
  template void copy(const BasicVector<T>&, FloatVector&);                                              \
  template void scale(double, BasicVector<T>&);                                                         \
  template void axpby(double, const BasicVector<T>&, double, BasicVector<T>&);                          \
  template void combine(double, const BasicVector<T>&, double, const BasicVector<T>&, BasicVector<T>&); \
  template void multiply(const BasicVector<T>&, const BasicVector<T>&, BasicVector<T>&);                \
  template void invert(BasicVector<T>&);                                                                \
  template double dot(const BasicVector<T>&, const BasicVector<T>&);                                    \
  template double norm(const BasicVector<T>&);                                                          \
  template double sum(const BasicVector<T>&);

KILN_INSTANTIATE(double)
KILN_INSTANTIATE(float)

}  // namespace kiln
