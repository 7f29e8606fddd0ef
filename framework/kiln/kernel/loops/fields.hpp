// The loops of preconditioners for several fields.
#pragma once

#include "kiln/pointwise/math.hpp"

namespace kiln::kernel {

/// The factors that bring a matrix's diagonal to 1 or -1 if they scale both its rows and its columns.
struct Equilibrate {
  const double* inverse_diagonal;
  double *factors, *inverses;

  void operator()(long i) const {
    const double size = inverse_diagonal[i] < 0 ? -inverse_diagonal[i] : inverse_diagonal[i];
    factors[i] = size > 1e-300 && size < 1e300 ? sqrt(size) : 1;
    inverses[i] = 1 / factors[i];
  }
};

/// Where the entries of a tangent that couple a scalar p to one component of u are stored, for waves along one
/// direction of the reference element. A zero has the place -1.
struct SchurPlaces {
  int stiffness, mass;          ///< Of u against itself, by its derivative and by its value.
  int p_by_du, dp_by_u;         ///< In the equations of p.
  int du_by_p, u_by_dp;         ///< In those of u.
  int own_stiffness, own_mass;  ///< Of p against itself. Only the first component has these.
};

/// A mass of the wrong sign, such as a flow's own gradient gives, is left out.
KILN_INLINE double sum_if_alike(double stiffness, double mass) {
  return stiffness * mass < 0 ? stiffness : stiffness + mass;
}

/// Those entries at all points of a domain.
struct SchurEntries {
  const double* values;  ///< [batch][number][point][lane], as point data is.
  long numbers, points, lanes;
  const SchurPlaces* places;  ///< [component][direction]
  /// The places of all eliminated fields, and of the first alone.
  int count, first_count;
  int dimension;
  /// The squares of the wave numbers of the shortest and the longest waves, in the reference element.
  double shortest, longest;

  long index(long i, long number, long of) const {
    const long stride = points * lanes;
    return (i / stride * of + number) * stride + i % stride;
  }
  double at(long i, int place) const { return place < 0 ? 0 : values[index(i, place, numbers)]; }
  /// Integration by parts changes the sign of a derivative.
  double divergence(long i, int k) const { return at(i, places[k].p_by_du) - at(i, places[k].dp_by_u); }
  double gradient(long i, int k) const { return at(i, places[k].du_by_p) - at(i, places[k].u_by_dp); }
  /// Over the first field's components and the directions.
  double mean(long i, int SchurPlaces::* entry) const {
    double sum = 0;
    for (int k = 0; k < first_count; ++k) sum += at(i, places[k].*entry);
    return sum / first_count;
  }
};

/// The Schur complement -B A⁻¹ B' at a point, for the shortest waves. Where B and B' take one derivative and A two,
/// that is a number. The sums are over points: of that number and the field's own block, which gives the sign of the
/// whole complement; of the ratio of A's mass to its stiffness for the longest waves, within bounds; and of 1.
struct SchurWeight {
  static constexpr int sums = 3;
  SchurEntries entries;
  long interior_end, halo_first, halo_end;  ///< Other items are padding.
  double* weights;

  void operator()(long i, double* terms) const {
    double weight = 0, own = 0;
    for (int k = 0; k < entries.count; ++k) {
      const SchurPlaces& of = entries.places[k];
      const double a = sum_if_alike(entries.at(i, of.stiffness), entries.at(i, of.mass) / entries.shortest);
      if (a != 0) weight -= entries.divergence(i, k) / a * entries.gradient(i, k);
      own += entries.at(i, of.own_mass) + entries.shortest * entries.at(i, of.own_stiffness);
    }
    weights[i] = weight / entries.dimension;

    constexpr double most = 1000;
    const double mass = entries.mean(i, &SchurPlaces::mass);
    const double stiffness = entries.longest * entries.mean(i, &SchurPlaces::stiffness);
    const double ratio = stiffness != 0 ? mass / stiffness : mass != 0 ? most : 0;
    const long item = i / (entries.points * entries.lanes) * entries.lanes + i % entries.lanes;
    const bool counts = item < interior_end || (item >= halo_first && item < halo_end);
    terms[0] = counts ? weight + own : 0;
    terms[1] = !counts ? 0 : ratio > most ? most : ratio < -most ? -most : ratio;
    terms[2] = counts ? 1 : 0;
  }
};

/// For the longest waves A is a mass, and B A⁻¹ B' a diffusion. This gives that mass, scaled as if B were the
/// transpose of B', and the diffusivity as [direction][direction]. Both are positive.
struct SchurDiffusivity {
  SchurEntries entries;
  double *masses, *diffusivities;

  void operator()(long i) const {
    double across = 0, squares = 0;
    for (int k = 0; k < entries.first_count; ++k) {
      across += entries.divergence(i, k) * entries.gradient(i, k);
      squares += entries.gradient(i, k) * entries.gradient(i, k);
    }
    const double a =
        sum_if_alike(entries.longest * entries.mean(i, &SchurPlaces::stiffness), entries.mean(i, &SchurPlaces::mass));
    const double mass = masses[i] = across == 0 ? 0 : abs(a * (squares / across));
    const int n = entries.dimension;
    for (int pair = 0; pair < n * n; ++pair) {
      double sum = 0;
      for (int k = 0; k < entries.first_count; k += n)
        sum += entries.gradient(i, k + pair / n) * entries.gradient(i, k + pair % n);
      diffusivities[entries.index(i, pair, long{n} * n)] = mass == 0 ? 0 : sum / mass;
    }
  }
};

/// x = max(sign x, 0)
struct PositivePart {
  double sign;
  double* x;

  void operator()(long i) const { x[i] = sign * x[i] < 0 ? 0 : sign * x[i]; }
};

}  // namespace kiln::kernel
