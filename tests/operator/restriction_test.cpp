// How kernels reach vectors: indices by lines, and zeroing the result on the way.
#include <filesystem>
#include <limits>

#include "kiln/kernel/line_indices.hpp"
#include "kiln/mesh/file.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/operator/launch/clearing.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/mass.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

using internal::Domain;

/// Boxes, and meshes whose neighbours are turned against each other in every way.
std::vector<Mesh> hexahedral_meshes(const Communicator& ranks) {
  const std::filesystem::path data = KILN_SOURCE_DIR "/tests/mesh/data";
  return {bent_box(ranks, {5, 3, 4}, 1), box_mesh(ranks, {.elements = {1, 2, 7}, .periodic = {true, true, false}}),
          refined(read_mesh(ranks, data / "periodic-1.msh")), read_mesh(ranks, data / "pipe-tets.msh")};
}

/// The first item's indices, as a GPU's kernel finds them.
std::vector<Index> unpacked(const Index* indices, Size along) {
  std::vector<Index> all;
  for (int k = 0; k < along; ++k) {
    for (const Index* line = indices; line != indices + 4 * along * along; line += 4)
      all.push_back(kernel::LineIndices{line[0], line[1], line[2], line[3]}.at(k, static_cast<int>(along)));
  }
  return all;
}

TEST(ParallelLineIndices, AreThoseOfEachNode) {
  const Runtime& runtime = shared_runtime(Backend::cpu);
  const auto on_host = [&](const std::shared_ptr<const Index>& indices, Size count) {
    std::vector<Index> copied(count);
    runtime.device().copy(copied.data(), indices.get(), count * Size{sizeof(Index)});
    runtime.device().synchronize();
    return copied;
  };
  constexpr Size along = 6, count = along * along * along, packed = 4 * along * along;
  for (const Mesh& mesh : hexahedral_meshes(runtime.communicator())) {
    const Space space(runtime, mesh, {along - 1});
    ASSERT_TRUE(has_line_indices(*space.shared_nodes(), 1));
    for (const char* boundary : {"", "all"}) {
      const auto domain = Domain::blocks_of(space, "all", boundary).front();
      const Size items = domain->padded_items();
      const auto by_lines = on_host(node_indices(*domain, space, kernel::Access::indexed, 1), items * packed);
      const auto in_pairs = on_host(node_indices(*domain, space, kernel::Access::indexed, 2), items * count);
      Size wrong = 0;
      for (Size item = 0; item < items; ++item) {
        const std::vector<Index> found = unpacked(&by_lines[item * packed], along);
        for (Size n = 0; n < count; ++n)
          wrong += found[n] == in_pairs[internal::item_start(item, count, 2) + 2 * n] ? 0 : 1;
      }
      EXPECT_EQ(wrong, 0);
    }
  }
}

void expect_to_set_its_result(const Operator& form, Tangent tangent) {
  const Space& space = form.space();
  const Jacobian jacobian = form.jacobian({.tangent = tangent});
  const Vector x = scrambled(space);
  Vector expected = space.vector(), y = like(x);
  jacobian.apply_add(x, expected);
  ASSERT_TRUE(jacobian.clears_as_it_goes());
  for (int repeat = 0; repeat < 3; ++repeat) {
    fill(y, std::numeric_limits<double>::quiet_NaN());
    jacobian.apply(x, y);
    EXPECT_TRUE(near(y.read(), expected.read()));
  }
  y.modify(Side::device);
  const Recording recorded = space.runtime().device().record([&] { jacobian.apply(x, y); });
  for (const bool is_replayed : {true, true, false, true}) {
    fill(y, std::numeric_limits<double>::quiet_NaN());
    is_replayed ? recorded.replay() : jacobian.apply(x, y);
    EXPECT_TRUE(near(y.read(), expected.read()));
  }
  jacobian.apply_add(x, y);
  scale(2, expected);
  EXPECT_TRUE(near(y.read(), expected.read())) << "the next call adds again";
}

TEST(Clearing, LeavesNothingOfTheOldResult) {
  const Runtime& runtime = shared_runtime(Backend::cpu);
  for (const Mesh& mesh : hexahedral_meshes(runtime.communicator()))
    expect_to_set_its_result(operators::mass(Space(runtime, mesh, {2, 3})), Tangent::stored);
  const Space plane(runtime, bent_box(runtime.communicator(), {9, 7}, 1, true), {2, 2});
  expect_to_set_its_result(operators::diffusion(plane) + operators::mass(plane, {.over = {.boundary = "all"}}),
                           Tangent::stored);
}

TEST(Clearing, IsLeftToAPassOfItsOwnIfSomeElementsHaveNoPart) {
  const Runtime& runtime = shared_runtime(Backend::cpu);
  const Space plane(runtime, bent_box(runtime.communicator(), {9, 7}, 1, true), {2, 2});
  const Jacobian rim = operators::mass(plane, {.over = {.boundary = "all"}}).jacobian({.tangent = Tangent::stored});
  EXPECT_FALSE(rim.clears_as_it_goes());
  Vector expected = plane.vector(), y = scrambled(plane, 1);
  rim.apply_add(scrambled(plane), expected);
  rim.apply(scrambled(plane), y);
  EXPECT_TRUE(near(y.read(), expected.read()));
}

TEST(Clearing, DoesNotGoPastADerivedClass) {
  struct Shifted : Jacobian {
    explicit Shifted(const Jacobian& of) : Jacobian(of) {}
    using Jacobian::apply_add;
    void apply_add(const Vector& x, Vector& y) const override {
      Jacobian::apply_add(x, y);
      axpby(1, x, 1, y);
    }
  };
  const Runtime& runtime = shared_runtime(Backend::cpu);
  const Space plane(runtime, bent_box(runtime.communicator(), {9, 7}, 1, true), {2, 2});
  const Jacobian plain = operators::diffusion(plane).jacobian({.tangent = Tangent::stored});
  Vector expected = scrambled(plane);
  plain.apply_add(scrambled(plane), expected);
  EXPECT_TRUE(near(plane, applied(Shifted(plain), scrambled(plane)), expected));
}

TEST(ClearingOnCuda, LeavesNothingOfTheOldResult) {
  const Runtime& runtime = shared_runtime(Backend::automatic);
  if (!runtime.device().is_gpu()) GTEST_SKIP() << runtime.device().reason();
  const Communicator& ranks = runtime.communicator();
  const Mesh part = refined(hexahedral_meshes(ranks).back());
  const auto degree = static_cast<int>(std::ceil(std::cbrt(1e6 / part.elements())));
  expect_to_set_its_result(operators::diffusion(Space(runtime, part, {degree, 3})), Tangent::stored);
  expect_to_set_its_result(operators::mass(Space(runtime, bent_box(ranks, {23, 29, 31}, 1), {5})), Tangent::recomputed);
}

// A GPU's blocks would hang or add to rubbish if either failed.
TEST(Clearing, OnAGpuWaitsOnlyForEarlierBlocksAndForAllOfItsNodes) {
  const Runtime& runtime = shared_runtime(Backend::cpu);
  for (const Mesh& mesh : hexahedral_meshes(runtime.communicator())) {
    const Space space(runtime, mesh, {9, 3});
    internal::KernelPlan plan{.domain = Domain::blocks_of(space, "all", "").front(),
                              .quadrature = Quadrature::gauss(2)};
    internal::Ports ports;
    plan.result(Field::value(space), ports);
    for (const auto& [cells, copies] : {std::pair(1, 1), {1, 3}, {2, 3}, {7, 1}}) {
      plan.copies = copies;
      const auto [clearing, chunks] = plan_clearing(plan, internal::Target::of("sm_90"), cells);
      EXPECT_GE(chunks * clearing.chunk, space.nodes());
      for (Size cell = 0; cell < Size{mesh.elements()} * copies; ++cell) {
        const Size group = cell / cells / ((1 << clearing.group_bits) - 1);
        const Size awaited = ((group + clearing.lead) / kernel::Clearing::stage + 1) * kernel::Clearing::stage;
        const std::span nodes(space.numbering().of_element(cell / copies), space.numbering().width);
        ASSERT_LE(awaited, clearing.front + group + 1);
        ASSERT_LT(std::ranges::max(nodes), (group + clearing.lead + 1) * clearing.chunk);
      }
    }
  }
}

}  // namespace
}  // namespace kiln::testing
