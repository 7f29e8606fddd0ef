// The loops behind the functions of linalg/vector.hpp.
#pragma once

namespace kiln::kernel {

template <class T>
struct Fill {
  T value;
  T* x;

  void operator()(long i) const { x[i] = value; }
};

template <class From, class To>
struct ScaledCopy {
  From factor;
  const From* from;
  To* to;

  void operator()(long i) const { to[i] = static_cast<To>(factor * from[i]); }
};

template <class T>
struct Combine {
  T a, b;
  const T *x, *y;
  T* z;

  void operator()(long i) const { z[i] = a * x[i] + b * y[i]; }
};

template <class T>
struct Multiply {
  const T *x, *y;
  T* z;

  void operator()(long i) const { z[i] = x[i] * y[i]; }
};

template <class T>
struct Invert {
  T* x;

  void operator()(long i) const { x[i] = x[i] == 0 ? 0 : 1 / x[i]; }
};

template <class T>
struct Dot {
  static constexpr int sums = 1;
  const T *x, *y;

  void operator()(long i, double* terms) const { terms[0] = static_cast<double>(x[i]) * y[i]; }
};

template <class T>
struct Total {
  static constexpr int sums = 1;
  const T* x;

  void operator()(long i, double* terms) const { terms[0] = x[i]; }
};

/// Each call takes one of the `parts` of one component, and finds the largest magnitude of x, or of its inverse where
/// it is not zero. A NaN wins.
struct LargestMagnitudes {
  long count, parts;
  bool inverts;
  const double* x;
  double* largest;

  void operator()(long part) const {
    const long first = part / parts * count;
    double most = 0;
    for (long i = first + part % parts; i < first + count; i += parts) {
      const double value = inverts && x[i] != 0 ? 1 / x[i] : x[i], magnitude = value < 0 ? -value : value;
      if (magnitude > most || magnitude != magnitude) most = magnitude;
    }
    largest[part] = most;
  }
};

/// One component of a rigid rotation: a coordinate from the middle, in units of `spacing`, whose sign it takes.
struct LeverArms {
  const double* coordinates;
  double middle, spacing;
  double* values;

  void operator()(long i) const { values[i] = (coordinates[i] - middle) / spacing; }
};

struct CountZeros {
  static constexpr int sums = 1;
  const double* x;

  void operator()(long i, double* terms) const { terms[0] = x[i] == 0 ? 1 : 0; }
};

}  // namespace kiln::kernel
