#include "kiln/operator/scratch_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

namespace kiln::internal {
namespace {

using kernel::LineOrder;

/// The lines of one pass over a typical block, in each order that its threads may take.
class Pass {
 public:
  Pass(int slow, int fast, int cells, int most_group, int banks) : banks_(banks) {
    add({}, slow, fast, cells);
    for (int group = 1; group <= most_group; group *= 2) {
      if (group > 1) add({group, false}, slow, fast, cells);
      add({group, true}, slow, fast, cells);
    }
  }

  struct Best {
    int turns = 0;
    LineOrder order;
  };

  /// The fewest turns that shared memory takes to serve one access by every line.
  const Best& best(int slot_stride, int slow_stride, int fast_stride) {
    const std::array strides{slot_stride % banks_, slow_stride % banks_, fast_stride % banks_};
    Best& best = known_[strides];
    if (best.turns > 0) return best;
    for (const auto& [order, lines] : orders_) {
      const int turns = turns_of(lines, strides);
      if (best.turns == 0 || turns < best.turns) best = {turns, order};
    }
    return best;
  }

 private:
  void add(LineOrder order, int slow, int fast, int cells) {
    std::vector<kernel::LinePlace>& lines = orders_.emplace_back(order, 0).second;
    for (int line = 0; line < cells * slow * fast; ++line) lines.push_back(order.place(line, slow, fast));
  }

  int turns_of(std::span<const kernel::LinePlace> lines, const std::array<int, 3>& strides) const {
    int turns = 0;
    for (std::size_t first = 0; first < lines.size(); first += banks_) {
      std::array<char, 32> hits{};
      char most = 0;
      for (const auto& [slot, slow, fast] : lines.subspan(first, std::min<std::size_t>(banks_, lines.size() - first))) {
        most = std::max(most, ++hits[(slot * strides[0] + slow * strides[1] + fast * strides[2]) & (banks_ - 1)]);
      }
      turns += most;
    }
    return turns;
  }

  int banks_;
  std::vector<std::pair<LineOrder, std::vector<kernel::LinePlace>>> orders_;
  std::map<std::array<int, 3>, Best> known_;
};

ScratchLayout search(const Footprint& footprint, int y_group, int x_group) {
  const int px = footprint.nodes[0], py = footprint.nodes[1], qy = footprint.points[1], qz = footprint.points[2];
  const int group = std::max(y_group, x_group), cells = std::max(1, 128 / footprint.lines() / group) * group;
  const int banks = 128 / footprint.number_bytes;
  // Lines along z keep their order, in which nodes are gathered side by side.
  Pass along_z(py, px, cells, 0, banks), along_y(qz, px, cells, y_group, banks), along_x(qz, qy, cells, x_group, banks);

  ScratchLayout best{};
  double least = std::numeric_limits<double>::infinity();
  for (int padding = 0; padding < 3 * 16 * 16; ++padding) {
    const kernel::ScratchStrides strides = footprint.padded(padding / 256, padding / 16 % 16, padding % 16);
    const auto& z = along_z.best(strides.slot, strides.row, 1);
    const auto& y = along_y.best(strides.slot, strides.plane, 1);
    const auto& x = along_x.best(strides.slot, strides.plane, strides.row);
    // The weights are a gradient's accesses along each line. Padding takes room from other blocks.
    const double cost = (2 * qz * z.turns + (2 * py + 3 * qy) * y.turns + 3 * px * x.turns) * std::cbrt(strides.slot);
    if (cost < least) least = cost, best = {strides, y.order, x.order};
  }
  return best;
}

struct KnownLayouts {
  explicit KnownLayouts(const Runtime&) {}
  std::map<std::tuple<Footprint, int, int>, ScratchLayout> layouts;
};

}  // namespace

int arrays_of(const FieldPlan& field, int dimension) { return field.components * (field.has_gradient ? dimension : 1); }

Footprint::Footprint(const KernelPlan& plan) : number_bytes(static_cast<int>(bytes_of(plan.precision))) {
  std::ranges::transform(plan.rules(), points.begin(), &Quadrature::size);
  for (const auto* fields : {&plan.sources, &plan.targets}) {
    int total = 0;
    for (const FieldPlan& field : *fields) {
      total += arrays_of(field, plan.domain->dimension());
      for (int d = 0; d < 3; ++d) nodes[d] = std::max(nodes[d], field.tables[d].functions);
    }
    arrays = std::max(arrays, total);
  }
}

kernel::ScratchStrides Footprint::padded(int in_row, int in_plane, int in_slot) const {
  const int row = nodes[0] + in_row, plane = row * std::max(points[1], nodes[1]) + in_plane;
  return {row, plane, plane * points[2], plane * points[2] * arrays + in_slot};
}

ScratchLayout best_layout(const Runtime& runtime, const Footprint& footprint, int y_group, int x_group) {
  const auto [known, is_new] = runtime.attached<KnownLayouts>().layouts.try_emplace({footprint, y_group, x_group});
  if (is_new) known->second = search(footprint, y_group, x_group);
  return known->second;
}

}  // namespace kiln::internal
