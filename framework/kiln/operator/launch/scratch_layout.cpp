#include "kiln/operator/launch/scratch_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace kiln::internal {
namespace {

/// The lines of one pass over a typical block.
class Pass {
 public:
  Pass(int slow, int fast, int cells, bool may_swap, int banks) : banks_(banks), orders_(may_swap ? 2 : 1) {
    for (int line = 0; line < cells * slow * fast; ++line) {
      for (auto& order : orders_) order.push_back(kernel::LinePlace::of(line, slow, fast, &order != orders_.data()));
    }
  }

  struct Best {
    int turns;
    bool is_swapped;
  };

  /// The fewest turns that shared memory takes to serve one access by every line.
  Best best(int slot_stride, int slow_stride, int fast_stride) const {
    const std::array strides{slot_stride, slow_stride, fast_stride};
    const int plain = turns(orders_.front(), strides), swapped = turns(orders_.back(), strides);
    return {std::min(plain, swapped), swapped < plain};
  }

 private:
  int turns(std::span<const kernel::LinePlace> lines, const std::array<int, 3>& strides) const {
    int total = 0;
    for (std::size_t first = 0; first < lines.size(); first += banks_) {
      std::array<int, 32> hits{};
      int most = 0;
      for (const auto& [slot, slow, fast] : lines.subspan(first, std::min<std::size_t>(banks_, lines.size() - first))) {
        most = std::max(most, ++hits[(slot * strides[0] + slow * strides[1] + fast * strides[2]) & (banks_ - 1)]);
      }
      total += most;
    }
    return total;
  }

  int banks_;
  std::vector<std::vector<kernel::LinePlace>> orders_;
};

ScratchLayout search(const Footprint& footprint, bool may_swap_x_lines) {
  const int px = footprint.nodes[0], py = footprint.nodes[1], qy = footprint.points[1], qz = footprint.points[2];
  // Shared memory serves one row of its banks in a turn.
  constexpr int typical_threads = 128, bank_row_bytes = 128;
  const int cells = std::max(1, typical_threads / footprint.lines()), banks = bank_row_bytes / footprint.number_bytes;
  // Lines along z keep their order, in which nodes are gathered side by side.
  const Pass along_z(py, px, cells, false, banks), along_y(qz, px, cells, true, banks);
  const Pass along_x(qz, qy, cells, may_swap_x_lines, banks);

  ScratchLayout best{};
  double least = std::numeric_limits<double>::infinity();
  // Every padding of a row by 0 to 2 numbers, with every padding of a plane and of a slot by 0 to 15.
  for (int padding = 0; padding < 3 * 16 * 16; ++padding) {
    const kernel::ScratchStrides strides = footprint.padded(padding / 256, padding / 16 % 16, padding % 16);
    const Pass::Best z = along_z.best(strides.slot, strides.row, 1), y = along_y.best(strides.slot, strides.plane, 1);
    const Pass::Best x = along_x.best(strides.slot, strides.plane, strides.row);
    // The weights are a gradient's accesses along each line. Padding takes room from other blocks.
    const double cost = (2 * qz * z.turns + (2 * py + 3 * qy) * y.turns + 3 * px * x.turns) * std::cbrt(strides.slot);
    if (cost < least) least = cost, best = {strides, y.is_swapped, x.is_swapped};
  }
  return best;
}

struct KnownLayouts {
  explicit KnownLayouts(const Runtime&) {}
  std::map<std::pair<Footprint, bool>, ScratchLayout> layouts;
};

}  // namespace

int arrays_of(const FieldPlan& field, int dimension) { return field.components * (field.has_gradient ? dimension : 1); }

Footprint::Footprint(const KernelPlan& plan) : number_bytes(static_cast<int>(bytes_of(plan.precision))) {
  points = {1, static_cast<int>(plan.points_per_item()), 1};
  if (plan.is_product()) std::ranges::transform(plan.rules(), points.begin(), &Quadrature::size);
  for (const auto* fields : {&plan.sources, &plan.targets}) {
    int total = 0;
    for (const FieldPlan& field : *fields) {
      total += arrays_of(field, plan.domain->dimension());
      for (int d = 0; d < 3; ++d) nodes[d] = std::max(nodes[d], field.tables.lines[d].functions);
    }
    arrays = std::max(arrays, total);
  }
}

kernel::ScratchStrides Footprint::padded(int in_row, int in_plane, int in_slot) const {
  const int row = nodes[0] + in_row, plane = row * std::max(points[1], nodes[1]) + in_plane;
  return {row, plane, plane * points[2], plane * points[2] * arrays + in_slot};
}

ScratchLayout best_layout(const Runtime& runtime, const Footprint& footprint, bool may_swap_x_lines) {
  const auto [known, is_new] = runtime.attached<KnownLayouts>().layouts.try_emplace({footprint, may_swap_x_lines});
  if (is_new) known->second = search(footprint, may_swap_x_lines);
  return known->second;
}

}  // namespace kiln::internal
