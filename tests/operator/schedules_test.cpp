// Timing picks one of many kernels, so each of them must be right.
#include "kiln/operator/launch/element_kernel.hpp"
#include "kiln/operator/terms/linear_plans.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/mass.hpp"
#include "kiln/space/item_geometry.hpp"
#include "tests/operator/reference.hpp"

namespace kiln::testing {
namespace {

using internal::ElementKernel;
using internal::KernelPlan;

/// Its rows along x end where batches and blocks do not.
Mesh skewed_box(const Communicator& ranks, Box box) {
  box.lower = {1024, 0, 0};
  box.upper = {1025, 1, 1};
  return moved(box_mesh(ranks, box), 1, [](std::span<double> points) {
    // Multiples of a power of two, whose sums and differences are exact.
    const auto rounded = [](double value) { return std::round(value * 4096) / 4096; };
    for (std::size_t start = 0; start < points.size(); start += 3) {
      const double phase = 2 * std::numbers::pi * points[start] + 2 * points[start + 1] + 3 * points[start + 2];
      for (int d = 0; d < 3; ++d) points[start + d] = rounded(points[start + d] + 0.02 * std::sin(phase + d));
    }
  });
}

struct Case {
  int degree, components;
  Quadrature rule;
  bool is_mass = false;
};

struct Tried {
  int joined = 0, by_faces = 0;
};

/// Compares every plan, schedule and block with the reference.
Tried try_all(const Runtime& runtime, const Mesh& mesh, const Case& c) {
  SCOPED_TRACE(fmt::format("degree {}, {} components, {} points", c.degree, c.components, c.rule.size()));
  const Space space(runtime, mesh, {c.degree, c.components});
  const Over over{.quadrature = c.rule};
  const Jacobian jacobian =
      (c.is_mass ? operators::mass(space, {.over = over}) : operators::diffusion(space, {.over = over})).jacobian();
  const Vector x = scrambled(space);
  const auto form = [&](const Triple&, Jets at) {
    for (Triple& gradient : at.gradients) gradient *= c.is_mass ? 0 : 1;
    for (double& value : at.values) value *= c.is_mass ? 1 : 0;
    return at;
  };
  const std::vector<double> expected = reference_apply(space, c.rule, form, x);

  internal::LinearTerm& term = *jacobian.terms().front();
  internal::Ports ports;
  const internal::Target target = internal::Target::of(runtime.device());
  std::vector<KernelPlan> plans{
      stored_plan(term.term(), term.pattern(), ports, internal::Precision::full, c.components)};
  if (target.is_gpu) plans.push_back(recomputing_plan({term.term()}, ports, internal::Precision::full, 1));
  const internal::StoredTangent tangent = term.tangent();
  Tried tried;
  for (const KernelPlan& plan : plans) {
    for (const internal::Schedule& schedule : propose_schedules(plan, target)) {
      if (plan.tangent_binding && schedule.interleave() != tangent.interleave) continue;
      ElementKernel kernel(plan, schedule);
      if (plan.tangent_binding) tangent.bind_to(kernel, *plan.tangent_binding);
      tried.joined += joins_faces(plan, schedule) ? 1 : 0;
      tried.by_faces += reads_shared_faces(plan, schedule) ? 1 : 0;
      // Ranks may have different numbers of blocks.
      for (Size k = runtime.communicator().max<Size>(std::ssize(kernel.blocks)); k > 0; --k) {
        std::ranges::rotate(kernel.blocks, kernel.blocks.begin() + 1);
        Vector y = space.vector();
        ports.connect(x, y);
        sweep(kernel);
        EXPECT_TRUE(near(gathered(space, y), expected, 1e-10)) << kernel.blocks.front().cells << " cells in a block";
      }
    }
  }
  return tried;
}

using ParallelSchedules = OnBackends;

// On a CPU, faces are joined from 100,000 points.
TEST_P(ParallelSchedules, JoinFacesOnlyBetweenNeighbours) {
  for (const Box& box : {Box{{13, 11, 11}}, Box{.elements = {3, 23, 23}, .periodic = {true}}}) {
    const Mesh mesh = skewed_box(runtime().communicator(), box);
    EXPECT_GT(try_all(runtime(), mesh, {2, 2, Quadrature::gauss(4)}).joined, 0);
    if (!runtime().device().is_gpu()) continue;
    EXPECT_GT(try_all(runtime(), mesh, {3, 1, Quadrature::lobatto(4)}).joined, 0);
    EXPECT_GT(try_all(runtime(), mesh, {1, 1, Quadrature::lobatto(2)}).by_faces, 0);
    EXPECT_GT(try_all(runtime(), mesh, {1, 3, Quadrature::gauss(3), true}).by_faces, 0);
  }
}

TEST_P(ParallelSchedules, SharedFacesGiveEachElementsCornersAndAreNotRepeatedInARow) {
  const Mesh mesh = skewed_box(runtime().communicator(), {.elements = {35, 4, 3}, .periodic = {true}});
  const auto domain = internal::Domain::blocks_of(Space(runtime(), mesh, {1}), "all", "").front();
  const auto faces = shared_faces(*domain);
  EXPECT_LT(runtime().communicator().sum(faces->maps.size()),
            18 * runtime().communicator().sum<Size>(domain->padded_items() + internal::Domain::batch));
  for (Index item = 0; item < domain->padded_items(); ++item) {
    for (Size n = 0; n < 24; ++n) {
      const Size corner = n / 3, face = corner % 2 == 0 ? faces->first_faces.read()[item] : item;
      const auto term = [&](Size monomial) {
        constexpr int batch = internal::Domain::batch;
        return faces->maps.read()[internal::item_start(face, 12, batch) + (3 * monomial + n % 3) * batch];
      };
      const double y = (corner & 2) != 0 ? 2 : 0, z = (corner & 4) != 0 ? 2 : 0;
      EXPECT_EQ(2 * (term(0) + y * term(1) + z * term(2) + y * z * term(3)), mesh.nodes(domain->part(item).element)[n]);
    }
  }
}

TEST_P(ParallelSchedules, SinglePrecisionDoesNotTellNodesApartFarFromTheOrigin) {
  for (const double offset : {0.0, 1e2, 1e5}) {
    const Mesh mesh = moved(bent_box(runtime().communicator(), {5, 3, 2}, 2), 2, [&](std::span<double> points) {
      for (double& coordinate : points) coordinate += offset;
    });
    const auto domain = internal::Domain::blocks_of(Space(runtime(), mesh, {1}), "all", "").front();
    EXPECT_EQ(has_nodes_apart_in_single(*domain), offset < 1e3) << offset;
  }
}

KILN_TEST_ON_BACKENDS(ParallelSchedules);

}  // namespace
}  // namespace kiln::testing
