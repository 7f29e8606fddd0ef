// The fused loops of conjugate gradients and GMRES.
#pragma once

#include "kiln/kernel/loops/streaming.hpp"
#include "kiln/pointwise/math.hpp"

namespace kiln::kernel {

/// The sums of one step of conjugate gradients, with p the direction, r the residual and z the preconditioned residual.
struct CgSums {
  double p_ap, r_r, r_z, z_ap;
};

/// The host queues steps without knowing whether they are needed. Those after the last one change nothing.
struct CgStep {
  const CgSums *before, *now;
  double target;

  /// Rounded as the host does, which must count the same steps.
  bool is_needed() const { return sqrt(before->r_r) > target && now->p_ap > 0; }
  double length() const { return before->r_z / now->p_ap; }
};

/// p_ap.
struct CgCurvature {
  static constexpr int sums = 1;
  static constexpr bool runs_backward = true, only_reads = true;
  const double *p, *ap;

  void operator()(long i, double* terms) const { terms[0] = read_streaming(p + i) * ap[i]; }
};

/// r -= alpha A p. As a reduction it gives r_r and, for a diagonal preconditioner, r_z.
struct CgResidual {
  static constexpr int sums = 2;
  CgStep step;
  const double *inverse_diagonal, *ap;
  double* r;
  double alpha = 0;

  bool begin() {
    alpha = step.length();
    return step.is_needed();
  }
  void operator()(long i, double* terms) const {
    const double weight = inverse_diagonal ? inverse_diagonal[i] : 1, value = r[i] - alpha * read_streaming(ap + i);
    r[i] = value;
    terms[0] = value * value;
    terms[1] = value * value * weight;
  }
};

/// The same without sums.
struct CgResidualOnly {
  CgResidual update;

  bool begin() { return update.begin(); }
  void operator()(long i) const {
    double unused[CgResidual::sums];
    update(i, unused);
  }
};

/// r_r, r_z and z_ap.
template <class Z>
struct CgProducts {
  static constexpr int sums = 3;
  const Z* z;
  const double *r, *ap;

  void operator()(long i, double* terms) const {
    terms[0] = r[i] * r[i];
    terms[1] = z[i] * r[i];
    terms[2] = z[i] * ap[i];
  }
};

/// x += unit alpha p, then p = z + beta p, and A p is cleared for the next apply unless it is null.
template <class Z>
struct CgDirection {
  static constexpr bool runs_backward = true;
  CgStep step;
  bool is_flexible;
  double unit;
  const double* inverse_diagonal;
  const Z* z;
  double *x, *p, *ap;
  double alpha = 0, beta = 0;

  bool begin() {
    alpha = unit * step.length();
    beta = is_flexible ? -step.now->z_ap / step.now->p_ap : step.now->r_z / step.before->r_z;
    return step.is_needed();
  }
  void operator()(long i) const {
    const double old_x = read_streaming(x + i), old_p = p[i], plain_z = read_streaming(z + i);
    const double new_z = inverse_diagonal ? inverse_diagonal[i] * plain_z : plain_z;
    write_streaming(x + i, old_x + alpha * old_p);
    p[i] = new_z + beta * old_p;
    if (ap) ap[i] = 0;
  }
};

/// The squares of diagonal * x, without the entries whose inverse diagonal is zero.
struct ScaledSquares {
  static constexpr int sums = 1;
  const double *inverse_diagonal, *x;

  void operator()(long i, double* terms) const {
    const double scaled = inverse_diagonal[i] == 0 ? 0 : x[i] / inverse_diagonal[i];
    terms[0] = scaled * scaled;
  }
};

/// Up to eight vectors that one pass reads.
template <class T>
struct Bundle {
  static constexpr int capacity = 8;
  int count;
  const T* vectors[capacity];
};

/// The products of x with each vector of a bundle.
template <class T>
struct BundleDots {
  static constexpr int sums = Bundle<T>::capacity;
  Bundle<T> bundle;
  const T* x;

  void operator()(long i, double* terms) const {
    const double value = x[i];
    KILN_UNROLL
    for (int k = 0; k < sums; ++k) terms[k] = k < bundle.count ? value * bundle.vectors[k][i] : 0;
  }
};

/// Adds a combination of a bundle's vectors to x.
template <class T>
struct BundleUpdate {
  Bundle<T> bundle;
  T* x;
  /// If there are any, the factors are their negatives.
  const double* parts;
  T factors[Bundle<T>::capacity];

  bool begin() {
    KILN_UNROLL
    for (int k = 0; k < Bundle<T>::capacity; ++k) {
      if (parts && k < bundle.count) factors[k] = static_cast<T>(-parts[k]);
    }
    return true;
  }
  void operator()(long i) const {
    T value = x[i];
    KILN_UNROLL
    for (int k = 0; k < Bundle<T>::capacity; ++k) value += k < bundle.count ? factors[k] * bundle.vectors[k][i] : 0;
    x[i] = value;
  }
};

/// Divides x by its length, unless that is zero.
struct Normalize {
  const double* squared_length;
  double* x;
  double factor = 0;

  bool begin() {
    factor = 1 / sqrt(*squared_length);
    return *squared_length > 0;
  }
  void operator()(long i) const { x[i] *= factor; }
};

}  // namespace kiln::kernel
