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

/// The Schur complement -B A⁻¹ B' at a point, for the shortest waves of the mesh. Where B and B' take one derivative
/// and A two, that is a number. Its sum includes the field's own block, and so has the sign of the whole complement.
struct SchurWeight {
  static constexpr int sums = 1;
  const double* entries;  ///< [batch][number][stride]
  long numbers, stride;
  const SchurPlaces* places;  ///< [component][direction]
  int count, dimension;
  double wave_number_squared;
  double* weights;

  void operator()(long i, double* terms) const {
    const auto at = [&](int place) {
      return place < 0 ? 0.0 : entries[(i / stride * numbers + place) * stride + i % stride];
    };
    double weight = 0, own = 0;
    for (const SchurPlaces* of = places; of < places + count; ++of) {
      const double stiffness = at(of->stiffness), mass = at(of->mass) / wave_number_squared;
      const double a = stiffness * mass < 0 ? stiffness : stiffness + mass;
      if (a != 0) weight -= (at(of->p_by_du) - at(of->dp_by_u)) / a * (at(of->du_by_p) - at(of->u_by_dp));
      own += at(of->own_mass) + wave_number_squared * at(of->own_stiffness);
    }
    weights[i] = weight / dimension;
    terms[0] = (weight + own) / dimension;
  }
};

/// x = max(sign x, 0)
struct PositivePart {
  double sign;
  double* x;

  void operator()(long i) const { x[i] = sign * x[i] < 0 ? 0 : sign * x[i]; }
};

}  // namespace kiln::kernel
