// The constants of one element kernel, from the defines that the host bakes in.
#pragma once

#include "kiln/kernel/element/element_arguments.hpp"
#include "kiln/pointwise/qfunction.hpp"

namespace kiln::kernel {

using Scalar = KILN_SCALAR;
inline constexpr int lanes = KILN_LANES;
using Real = Pack<Scalar, lanes>;

inline constexpr int dimension = KILN_DIMENSION;
/// Whether the cell is a product of lines. If not, all its points lie along y, and `line_points` is [point][direction].
inline constexpr bool is_product = KILN_IS_PRODUCT;
inline constexpr Scalar cell_volume = KILN_CELL_VOLUME;
/// Faces are elements turned so that the face is the lower end of the last direction, which has a single point.
inline constexpr bool on_faces = KILN_ON_FACES;
/// Whether the mesh is the section of a body of revolution, with x as the radius.
inline constexpr bool is_axisymmetric = KILN_AXISYMMETRIC;
/// Directions past the dimension have one node and one point.
inline constexpr int points_x = KILN_POINTS_X, points_y = KILN_POINTS_Y, points_z = KILN_POINTS_Z;
inline constexpr int points_per_item = points_x * points_y * points_z;
/// The most nodes that any field has along x.
inline constexpr int most_nodes_x = KILN_NODES_X;

inline constexpr int interleave = KILN_INTERLEAVE;
/// Components that do not couple may be done as this many scalar copies of each item.
inline constexpr int copies = KILN_COPIES;
inline constexpr Scratch scratch_place = Scratch::KILN_SCRATCH;
inline constexpr ScratchStrides strides{KILN_SCRATCH_STRIDES};
inline constexpr bool swaps_x_lines = KILN_SWAP_X_LINES;

/// Unrolling keeps lines in registers, but takes long to compile at a high degree or with a long QFunction.
inline constexpr bool unrolls_contractions = KILN_UNROLL_CONTRACTIONS, unrolls_components = KILN_UNROLL_COMPONENTS,
                      unrolls_points = KILN_UNROLL_POINTS;

/// The binding that is copied to shared memory while the basis is applied, or -1, and an item's numbers in it.
inline constexpr int staged_binding = KILN_STAGED_BINDING, staged_numbers = KILN_STAGED_NUMBERS;
/// Whether the kernel can zero its result. See Clearing.
inline constexpr bool may_clear = KILN_MAY_CLEAR;
/// Whether neighbours along x add up the face between them. See joins.hpp.
inline constexpr bool joins_faces = KILN_JOINS_FACES;

// A GPU takes two instructions to make a literal double and one to load it. It also reads constant memory without
// taking turns of the L1 cache, which scratch needs.
#if KILN_TABLES_IN_CONSTANT_MEMORY
#define KILN_TABLE __attribute__((constant)) Scalar
#else
#define KILN_TABLE static constexpr Scalar
#endif

/// The basis tables, one after another. The way back has its own copy, or the compiler would hold them all in registers
/// from one way to the other.
KILN_TABLE coefficients[2][KILN_COEFFICIENT_COUNT] = {{KILN_COEFFICIENTS}, {KILN_COEFFICIENTS_BACK}};
/// Whether that copy is multiplied by the rule's weights, which spares each point the products.
inline constexpr bool has_weights_in_tables = KILN_WEIGHTS_IN_TABLES;
/// The quadrature rules of x, y and z, one after another: for a point known to the compiler, and for a thread's line.
static constexpr Scalar rule_points[] = {KILN_RULE_POINTS}, rule_weights[] = {KILN_RULE_WEIGHTS};
KILN_TABLE line_points[] = {KILN_RULE_POINTS}, line_weights[] = {KILN_RULE_WEIGHTS};

template <int Count, bool Unrolled = true, class Body>
KILN_INLINE void repeat(const Body& body) {
  if constexpr (Unrolled) {
    KILN_UNROLL for (int i = 0; i < Count; ++i) body(i);
  } else {
    KILN_NO_UNROLL for (int i = 0; i < Count; ++i) body(i);
  }
}

}  // namespace kiln::kernel
