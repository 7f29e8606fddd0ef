// A GPU's layouts are plain arithmetic, so they are checked without one.
#include "kiln/operator/launch/scratch_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

using internal::Footprint;
using internal::Precision;

/// Of one scalar field with its gradient.
Footprint footprint_of(int nodes, int points, Precision precision) {
  const Runtime& runtime = shared_runtime(Backend::cpu);
  const Space space(runtime, box_mesh(runtime.communicator(), {.elements = {1, 1, 1}}), {nodes - 1});
  internal::KernelPlan plan{.domain = internal::Domain::blocks_of(space, "all", "").front(),
                            .quadrature = Quadrature::gauss(points),
                            .precision = precision};
  internal::Ports ports(precision);
  plan.input(Field::gradient(space), ports);
  return Footprint(plan);
}

kernel::ScratchStrides strides_of(const Footprint& footprint, bool may_swap_x_lines = true) {
  return best_layout(shared_runtime(Backend::cpu), footprint, may_swap_x_lines).strides;
}

void for_footprints(const auto& check) {
  for (int nodes = 2; nodes <= 10; ++nodes) {
    for (const int points : {nodes - 1, nodes, nodes + 1}) {
      SCOPED_TRACE(fmt::format("{} nodes, {} points", nodes, points));
      for (const Precision precision : {Precision::full, Precision::single})
        check(footprint_of(nodes, points, precision));
    }
  }
}

TEST(ScratchLayout, GivesEachNumberItsOwnPlace) {
  for_footprints([](const Footprint& footprint) {
    const kernel::ScratchStrides strides = strides_of(footprint, footprint.nodes[0] % 2 == 0);
    const int columns = footprint.nodes[0], rows = std::max(footprint.nodes[1], footprint.points[1]);
    std::set<int> places;
    for (int n = 0; n < columns * rows * footprint.points[2]; ++n)
      places.insert(n % columns * strides.column + n / columns % rows * strides.row +
                    n / columns / rows * strides.plane);
    EXPECT_EQ(std::ssize(places), columns * rows * footprint.points[2]);
    EXPECT_LT(*places.rbegin(), strides.array);
    EXPECT_GE(strides.slot, 3 * strides.array);
  });
}

TEST(ScratchLayout, HandsOutEachLineAlongYOnce) {
  for_footprints([](const Footprint& footprint) {
    const kernel::ScratchStrides strides = strides_of(footprint);
    for (const int cells : {1, 2, 3, 7}) {
      std::multiset<int> expected, found;
      for (int n = 0, columns = footprint.nodes[0]; n < cells * footprint.points[2] * columns; ++n) {
        const int plane = n / columns;
        expected.insert(plane / footprint.points[2] * strides.slot + plane % footprint.points[2] * strides.plane +
                        n % columns * strides.column);
      }
      const std::vector<int> table = y_line_table(footprint, strides, cells);
      EXPECT_EQ(std::ssize(table) % (Size{cells} * footprint.lines()), 0) << "each round has an entry for every thread";
      for (const int start : table) {
        if (start >= 0) found.insert(start);
      }
      EXPECT_EQ(found, expected);
    }
  });
}

// No regular order of threads can do this at degree 3.
TEST(ScratchLayout, SparesAllThreeDirectionsTheirBankConflicts) {
  const Footprint footprint = footprint_of(4, 4, Precision::full);
  const internal::ScratchLayout layout = best_layout(shared_runtime(Backend::cpu), footprint, false);
  const std::vector<int> along_y = y_line_table(footprint, layout.strides, 4);
  for (int cell = 0; cell < 4; ++cell) {
    std::map<char, std::set<int>> banks;
    for (int line = 0; line < 16; ++line) {
      banks['x'].insert((line / 4 * layout.strides.plane + line % 4 * layout.strides.row) % 16);
      banks['y'].insert(along_y[16 * cell + line] % 16);
      banks['z'].insert((line / 4 * layout.strides.row + line % 4 * layout.strides.column) % 16);
    }
    for (const auto& [direction, used] : banks) EXPECT_EQ(used.size(), 16) << direction;
  }
}

}  // namespace
}  // namespace kiln::testing
