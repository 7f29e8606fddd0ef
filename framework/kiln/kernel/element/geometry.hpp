// The map of an element, along one line of points. The compiler drops the parts that a QFunction does not use.
#pragma once

#include "kiln/kernel/element/memory_access.hpp"
#include "kiln/kernel/element/team.hpp"

namespace kiln::kernel {

using Position = Vec<Real, dimension>;

/// 1 / a for a normal number, to within an ulp or two. A GPU's own division also has a long path for the rest.
KILN_INLINE Real reciprocal(Real a) {
#if KILN_GPU
  if constexpr (is_same<Scalar, float>) {
    float guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(static_cast<float>(a.native)));
    return guess;
  } else {
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(static_cast<double>(a.native)));
    const Real error = 1 - a * guess;
    return guess + guess * (error + error * error);
  }
#else
  return 1 / a;
#endif
}

/// A quadrature point in physical space.
struct Placement {
  Position x;
  Mat<Real, dimension> jacobian;  ///< [coordinate][reference direction]
  Mat<Real, dimension> adjugate;
  Real determinant;
  Real weight;  ///< In the reference element.

  /// A gradient in physical space, from one in the reference element.
  KILN_INLINE auto physical(const auto& gradient) const { return reciprocal(determinant) * (gradient * adjugate); }
  KILN_INLINE Zero physical(Zero) const { return {}; }

  /// In a body of revolution a point stands for its whole circle.
  KILN_INLINE Real swept_weight() const {
    if constexpr (is_axisymmetric) return 6.283185307179586 * x[0] * weight;
    return weight;
  }

  KILN_INLINE Real measure() const { return swept_weight() * (on_faces ? norm(adjugate[dimension - 1]) : determinant); }

  KILN_INLINE Real element_volume() const { return cell_volume * abs(determinant); }

  /// The factor of a test function's reference gradient, from that of its physical gradient.
  KILN_INLINE auto weighted_flux(const auto& flux) const {
    return (on_faces ? measure() * reciprocal(determinant) : swept_weight()) * (flux * transpose(adjugate));
  }

  /// A face's element may have been mirrored as it was turned, which the determinant's sign undoes.
  KILN_INLINE Position normal() const {
    if constexpr (on_faces) {
      return adjugate[dimension - 1] / (select(determinant > 0, -1.0, 1.0) * norm(adjugate[dimension - 1]));
    } else {
      return {};
    }
  }
};

KILN_INLINE Placement placement_of(const Position& x, const Mat<Real, dimension>& jacobian, Real weight) {
  return {x, jacobian, adjugate(jacobian), determinant(jacobian), weight};
}

/// For kernels that need only the weight.
struct NoGeometry {
  KILN_INLINE NoGeometry(const ElementArguments&, const Cell&, int, int) {}
  KILN_INLINE static void prefetch(const auto&, const ElementArguments&) {}
  KILN_INLINE Placement at(const auto&, int, int, Real weight) const { return {.weight = weight}; }
};

/// A curved element, whose coordinates are a field like any other.
template <class Coordinates>
struct NodalGeometry : NoGeometry {
  using NoGeometry::NoGeometry;

  KILN_INLINE Placement at(const typename Coordinates::Lines& lines, int i, int, Real weight) const {
    return placement_of(make_vec<dimension>([&](int c) { return lines.value[c][i]; }),
                        make_mat<dimension>([&](int c, int d) { return lines.gradient[c][d][i]; }), weight);
  }
};

/// A multilinear map along x, where the Jacobian's first column is constant and the rest are linear.
template <bool WithGradients, int Dimension>
class MultilinearLine {
 public:
  MultilinearLine() = default;
  /// c(monomial) is a coefficient of the map. Bit d of a monomial's number says whether it has direction d.
  KILN_INLINE MultilinearLine(const auto& c, Real y, Real z) {
    if constexpr (Dimension == 1) {
      origin_ = c(0), along_x_ = c(1);
    } else if constexpr (Dimension == 2) {
      along_y_ = {c(2), c(3)};
      origin_ = c(0) + y * c(2), along_x_ = c(1) + y * c(3);
    } else {
      along_y_ = {c(2) + z * c(6), c(3) + z * c(7)};
      along_z_ = {c(4) + y * c(6), c(5) + y * c(7)};
      origin_ = c(0) + y * along_y_[0] + z * c(4), along_x_ = c(1) + y * along_y_[1] + z * c(5);
    }
  }

  KILN_INLINE Placement at(int i, Real weight) const {
    const Real x = rule_points[i];
    const auto columns = make_vec<Dimension>([&](int d) {
      return d == 0 ? along_x_ : d == 1 ? along_y_[0] + x * along_y_[1] : along_z_[0] + x * along_z_[1];
    });
    Placement point = placement_of(origin_ + x * along_x_, transpose(columns), weight);
    if constexpr (Dimension == 3 && !WithGradients) {
      // Without the adjugate, this is cheaper as a polynomial in x, whose coefficients the compiler keeps.
      const auto across_y = Vec{cross(along_x_, along_y_[0]), cross(along_x_, along_y_[1])};
      const Real middle = dot(across_y[0], along_z_[1]) + dot(across_y[1], along_z_[0]);
      point.determinant = dot(across_y[0], along_z_[0]) + x * (middle + x * dot(across_y[1], along_z_[1]));
    }
    return point;
  }

 private:
  Vec<Real, Dimension> origin_, along_x_;
  Mat<Real, 2, Dimension> along_y_{}, along_z_{};  ///< The constant term, and that of x.
};

/// A straight-sided element, from the coefficients of its map: [monomial][coordinate].
template <int BindingIndex, bool WithGradients>
class MultilinearGeometry {
 public:
  KILN_INLINE MultilinearGeometry(const ElementArguments& arguments, const Cell& cell, int k, int j) {
    const Scalar* map = static_cast<const Scalar*>(arguments.bindings[BindingIndex].values) + cell.start(entries);
    const auto c = [&](int monomial) {
      return make_vec<dimension>([&](int d) -> Real {
        const int entry = monomial * dimension + d;
#if KILN_GPU
        constexpr int width = 16 / sizeof(Scalar);
        if constexpr (is_staged) return read_staged<width>(cell.staged + entry / width * width, entry % width);
        if constexpr (interleave == 1) return read_only_of_pair(map + entry / 2 * 2, entry % 2);
#endif
        return load(map + entry * interleave);
      });
    };
    line_ = {c, line_points[points_x + j], line_points[points_x + points_y + k]};
  }

  KILN_INLINE static void prefetch(const auto& team, const ElementArguments& arguments) {
    if constexpr (!is_staged) team.prefetch(arguments.bindings[BindingIndex].values, entries * sizeof(Scalar));
  }

  KILN_INLINE Placement at(const auto&, int i, int, Real weight) const { return line_.at(i, weight); }

 private:
  static constexpr int entries = dimension << dimension;
  static constexpr bool is_staged = BindingIndex == staged_binding;
  MultilinearLine<WithGradients, dimension> line_;
};

/// The same for a hexahedron in one thread of a GPU, which has little to do but read its map. So it reads only the two
/// faces across x, and shares them with its neighbours. See SharedFaces in space/item_geometry.hpp.
template <int BindingIndex, bool WithGradients>
class SharedFacesGeometry : public NoGeometry {
 public:
  KILN_INLINE SharedFacesGeometry(const ElementArguments& arguments, const Cell& cell, int k, int j)
      : NoGeometry(arguments, cell, k, j) {
    const Binding& binding = arguments.bindings[BindingIndex];
    const auto term = [&](int face, int monomial) {
      const Scalar* from = static_cast<const Scalar*>(binding.values) + Cell{face}.start(4 * dimension);
      return make_vec<dimension>([&](int d) { return load(from + (monomial * dimension + d) * interleave); });
    };
    const int first_face = read_only(binding.nodes + cell.item);
    const auto c = [&](int monomial) {
      const auto first = term(first_face, monomial / 2), last = term(cell.item, monomial / 2);
      return monomial % 2 == 0 ? last + first : last - first;
    };
    line_ = {c, 1 + line_points[points_x + j], 1 + line_points[points_x + points_y + k]};
  }

  KILN_INLINE Placement at(const auto&, int i, int, Real weight) const { return line_.at(i, weight); }

 private:
  MultilinearLine<WithGradients, dimension> line_;
};

/// A straight-sided simplex, from its first corner and the edges that leave it: [corner][coordinate].
template <int BindingIndex>
class AffineGeometry {
 public:
  KILN_INLINE AffineGeometry(const ElementArguments& arguments, const Cell& cell, int, int) {
    const Scalar* map = static_cast<const Scalar*>(arguments.bindings[BindingIndex].values) + cell.start(entries);
    const auto entry = [&](int corner, int c) { return load(map + (corner * dimension + c) * interleave); };
    origin_ = placement_of(make_vec<dimension>([&](int c) { return entry(0, c); }),
                           make_mat<dimension>([&](int c, int d) { return entry(1 + d, c); }), 0);
  }

  KILN_INLINE static void prefetch(const auto& team, const ElementArguments& arguments) {
    team.prefetch(arguments.bindings[BindingIndex].values, entries * sizeof(Scalar));
  }

  KILN_INLINE Placement at(const auto&, int, int j, Real weight) const {
    Placement point = origin_;
    point.x += origin_.jacobian * make_vec<dimension>([&](int d) -> Real { return line_points[j * dimension + d]; });
    point.weight = weight;
    return point;
  }

 private:
  static constexpr int entries = (1 + dimension) * dimension;
  Placement origin_;
};

}  // namespace kiln::kernel
