// The element kernel with a preamble written by hand, so that the build's warnings, linter and sanitizers see it too.
// The element is the rectangle [0, 4] x [0, 2], of degree 1, with the points at its corners.
#define KILN_SCALAR double
#define KILN_LANES 2
#define KILN_DIMENSION 2
#define KILN_IS_PRODUCT true
#define KILN_CELL_VOLUME 4
#define KILN_ON_FACES false
#define KILN_AXISYMMETRIC false
#define KILN_POINTS_X 2
#define KILN_POINTS_Y 2
#define KILN_POINTS_Z 1
#define KILN_NODES_X 2
#define KILN_INTERLEAVE 2
#define KILN_COPIES 1
#define KILN_SCRATCH local
#define KILN_SCRATCH_STRIDES 1, 2, 4, 4, 12
#define KILN_SWAP_X_LINES false
#define KILN_UNROLL_CONTRACTIONS true
#define KILN_UNROLL_COMPONENTS true
#define KILN_UNROLL_POINTS true
#define KILN_STAGED_BINDING (-1)
#define KILN_STAGED_NUMBERS 0
#define KILN_MAY_CLEAR true
#define KILN_JOINS_FACES false
#define KILN_TABLES_IN_CONSTANT_MEMORY 0
#define KILN_COEFFICIENT_COUNT 4
#define KILN_COEFFICIENTS 0, -0.5, 0, -0.5
#define KILN_COEFFICIENTS_BACK KILN_COEFFICIENTS
#define KILN_WEIGHTS_IN_TABLES false
#define KILN_RULE_POINTS -1, 1, -1, 1, -1
#define KILN_RULE_WEIGHTS 1, 1, 1, 1, 1

#include <gtest/gtest.h>

#include <array>

#include "kiln/kernel/adaptors/branches.hpp"
#include "kiln/kernel/adaptors/named_form.hpp"
#include "kiln/kernel/adaptors/tangent.hpp"
#include "kiln/kernel/adaptors/weak_form.hpp"
#include "kiln/kernel/context.hpp"
#include "kiln/kernel/element/element_kernel.hpp"
#include "kiln/qfunctions/diffusion.hpp"

namespace kiln::kernel {
namespace {

struct Form : qfunctions::Diffusion {
  explicit Form(const void* memory) { load_fields(*this, memory); }
};

using Linear = Along<BasisMatrix<Symmetry::identity, 2, 2, 0>, BasisMatrix<Symmetry::odd, 2, 2, 0>>;
using Flat = Along<BasisMatrix<Symmetry::identity, 1, 1, 0>, BasisMatrix<Symmetry::identity, 1, 1, 0>>;
template <int BindingIndex>
using Nodal = NodalField<BindingIndex, double, Access::indexed, 1, false, true, 0, Linear, Linear, Flat>;

struct Plan {
  using Sources = List<Nodal<0>>;
  using Targets = List<Nodal<1>>;
  using Inputs = List<PlacementAt, ClockAt, ValueOf<Nodal<0>>, GradientOf<Nodal<0>>, Absent, Absent, Absent>;
  using Results = List<ValueOf<Nodal<1>>, GradientOf<Nodal<1>>>;
  using Geometry = MultilinearGeometry<2, true>;
  using Function = Branching<WeakForm<Form, 1>>;
};

TEST(ElementKernel, GivesTheFluxOfALinearFieldAndDropsTheEmptyLane) {
  const double conductivity = 3;
  const std::array nodes{0, 0, 1, 1, 2, 2, 3, 3};
  std::array<double, 16> map{2, 2, 1, 1, 2, 2, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0};
  std::array<double, 4> u{0, 4, 10, 14}, y{};  // u = x + 5 y
  element_kernel<Plan>({.items = 1,
                        .context = &conductivity,
                        .bindings = {{u.data(), nodes.data()}, {y.data(), nodes.data()}, {map.data()}}});
  // Each corner takes half the flux through its two sides: 3 * 1 * 2 / 2 in x, and 3 * 5 * 4 / 2 in y.
  EXPECT_EQ(y, (std::array<double, 4>{-33, -27, 27, 33}));
}

}  // namespace
}  // namespace kiln::kernel
