#pragma once

#include <string>

#include "kiln/device/array.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln {

/// One rank's own unknowns, without ghosts: [component][node]. The values are unset until written.
template <class T>
class BasicVector : public Array<T> {
 public:
  /// The first vector of a runtime is collective, because it compiles the vector kernels.
  BasicVector(const Runtime& runtime, Size local_size, std::string label = "vector");

  const Runtime& runtime() const { return runtime_; }
  /// A second handle to the same values, which keeps them alive.
  BasicVector share() const { return {runtime_, Array<T>::share()}; }

 private:
  BasicVector(const Runtime& runtime, Array<T> values) : Array<T>(std::move(values)), runtime_(runtime) {}

  Runtime runtime_;
};

using Vector = BasicVector<double>;
using FloatVector = BasicVector<float>;

// These work on the device, and only those that return a number wait for it. A result may also be an argument.

/// An unset vector of the same size.
template <class T>
BasicVector<T> like(const BasicVector<T>& x, std::string label = "vector") {
  return {x.runtime(), x.size(), std::move(label)};
}

template <class T>
void fill(BasicVector<T>& x, double value);

template <class From, class To>
void copy(const BasicVector<From>& from, BasicVector<To>& to);

/// x = a x
template <class T>
void scale(double a, BasicVector<T>& x);

/// y = a x + b y. With b = 0, y is not read and may be unset.
template <class T>
void axpby(double a, const BasicVector<T>& x, double b, BasicVector<T>& y);

/// z = a x + b y
template <class T>
void combine(double a, const BasicVector<T>& x, double b, const BasicVector<T>& y, BasicVector<T>& z);

/// z = x y, entry by entry.
template <class T>
void multiply(const BasicVector<T>& x, const BasicVector<T>& y, BasicVector<T>& z);

/// x = 1 / x, entry by entry. Zeros stay zero.
template <class T>
void invert(BasicVector<T>& x);

/// Summed in double precision over all ranks. Collective.
template <class T>
double dot(const BasicVector<T>& x, const BasicVector<T>& y);

/// The 2-norm. Collective.
template <class T>
double norm(const BasicVector<T>& x);

/// Collective.
template <class T>
double sum(const BasicVector<T>& x);

namespace internal {

/// How many ghosts a compact part of a mesh has at most, for so many nodes of its own.
Size likely_ghosts(Size size);

/// An unset vector for a solver's work. Where halos are queued, it has room for its ghosts as a result and then for
/// those as an input, which spares operators their halo layers. See Halo.
template <class T>
BasicVector<T> with_ghost_room(const Runtime& runtime, Size size, std::string label);

/// Throws unless the sizes agree. `what` names the operation.
void require_same_size(const char* what, Size first, Size second);

}  // namespace internal
}  // namespace kiln
