// Calls a weak form that is written in Rust. The other side of the calls is export.rs in the crate kiln-qfunction.
#pragma once

#include "kiln/pointwise/qfunction.hpp"

extern "C" {

#if KILN_GPU
#define KILN_FOR_RUST(name) \
  __attribute__((used)) double kiln_rust_##name(double x) { return ::name(x); }
// clang-format off
KILN_FOR_RUST(sqrt) KILN_FOR_RUST(exp) KILN_FOR_RUST(log) KILN_FOR_RUST(sin) KILN_FOR_RUST(cos) KILN_FOR_RUST(tanh)
__attribute__((used)) double kiln_rust_pow(double x, double y) { return ::pow(x, y); }
// clang-format on
#undef KILN_FOR_RUST
#else
int dprintf(int descriptor, const char* format, ...);
#endif

/// Rust ends a file's name with a zero only from version 1.89 on, and a GPU's printf needs one.
__attribute__((used)) void kiln_rust_panic(const char* file, int length, int line) {
  constexpr int longest = 63;
  char name[longest + 1] = {};
  for (int i = length < longest ? length : longest; i > 0;) name[--i] = file[--length];
#if KILN_GPU
  printf("A QFunction in Rust panicked at %s:%d\n", name, line);
  __trap();
#else
  dprintf(2, "A QFunction in Rust panicked at %s:%d\n", name, line);
  __builtin_abort();
#endif
}
}

namespace kiln::kernel {

/// The points of one call: on a CPU, as many as a SIMD register holds doubles.
#if KILN_GPU
inline constexpr int rust_lanes = 1;
#elif defined(__AVX512F__)
inline constexpr int rust_lanes = 8;
#elif defined(__AVX__)
inline constexpr int rust_lanes = 4;
#else
inline constexpr int rust_lanes = 2;
#endif

template <class T>
inline constexpr bool has_slopes = is_dual<T>;
template <class T, int N>
inline constexpr bool has_slopes<Vec<T, N>> = has_slopes<T>;

/// Appends Count numbers, with or without their slopes.
template <bool WithSlopes, int Count, class T, class Real>
KILN_INLINE void flatten_for_rust(const T& part, Real*& next) {
  if constexpr (is_same<T, Zero>) {
    KILN_UNROLL for (int i = 0; i < Count; ++i) flatten_for_rust<WithSlopes, 1>(Real(0), next);
  } else if constexpr (Number<T>) {
    const Dual<Real> dual = part;
    *next++ = dual.value;
    if constexpr (WithSlopes) *next++ = dual.slope;
  } else {
    KILN_UNROLL for (int i = 0; i < T::size; ++i) flatten_for_rust<WithSlopes, Count / T::size>(part[i], next);
  }
}

/// Rust computes in doubles, so a batch of floats takes two calls. A narrower batch than Rust's repeats its lanes.
template <int Results, class Real, int Inputs>
KILN_INLINE Vec<Real, Results> in_rust_batches(const Vec<Real, Inputs>& in, const auto& call) {
  using Batch = Pack<double, rust_lanes>;
  constexpr int calls = (Real::lanes + rust_lanes - 1) / rust_lanes;
  Vec<Batch, Results> out[calls];
  if constexpr (is_same<Real, Batch>) {
    call(reinterpret_cast<const double*>(&in), reinterpret_cast<double*>(out));
    return out[0];
  } else {
    KILN_UNROLL for (int c = 0; c < calls; ++c) {
      const auto batch = make_vec<Inputs>([&](int i) {
        return Batch::by_lane([&](int lane) { return in[i].lane((c * rust_lanes + lane) % Real::lanes); });
      });
      call(reinterpret_cast<const double*>(&batch), reinterpret_cast<double*>(out + c));
    }
    return make_vec<Results>([&](int i) {
      return Real::by_lane([&](int lane) { return out[lane / rust_lanes][i].lane(lane % rust_lanes); });
    });
  }
}

/// Calls the function that Rust exports for this dimension and kind of number. A point and an integrand cross as flat
/// lists. Each source with a Rust QFunction defines the six of them.
template <int Dimension, bool IsDual>
KILN_INLINE void rust_entry(const double* context, const double* in, double* out);

template <int Components, class At>
KILN_INLINE auto rust_form(const void* context, const At& at) {
  using Real = decltype(At::t);
  using U = decltype(At::u);
  constexpr int dimension = decltype(At::x)::size;
  constexpr bool dual = has_slopes<U> || has_slopes<decltype(At::grad_u)> || has_slopes<decltype(At::u_t)>;
  constexpr int per_number = dual ? 2 : 1;
  static_assert(is_same<U, Zero> || sizeof(U) == sizeof(Real) * Components * (has_slopes<U> ? 2 : 1),
                "The space must have the N components of the Rust QFunction's WeakForm<N>");

  Vec<Real, 2 * dimension + 1 + Components * (2 + dimension) * per_number> in;
  Real* next = in.entries;
  flatten_for_rust<false, dimension>(at.x, next);
  flatten_for_rust<false, 1>(at.t, next);
  flatten_for_rust<false, dimension>(at.normal, next);
  flatten_for_rust<dual, Components>(at.u, next);
  flatten_for_rust<dual, Components * dimension>(at.grad_u, next);
  flatten_for_rust<dual, Components>(at.u_t, next);
  const auto out = in_rust_batches<Components * (1 + dimension) * per_number>(in, [&](const double* from, double* to) {
    rust_entry<dimension, dual>(static_cast<const double*>(context), from, to);
  });

  const auto number = [&](int i) {
    if constexpr (dual) {
      return Dual<Real>(out[2 * i], out[2 * i + 1]);
    } else {
      return out[i];
    }
  };
  const auto flux =
      make_mat<Components, dimension>([&](int c, int d) { return number(Components + c * dimension + d); });
  if constexpr (Components == 1) {
    return Integrand{number(0), flux[0]};
  } else {
    return Integrand{make_vec<Components>(number), flux};
  }
}

}  // namespace kiln::kernel
