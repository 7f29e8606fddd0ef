#include "kiln/operator/launch/scratch_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>

namespace kiln::internal {
namespace {

constexpr int warp_threads = GpuLimits().warp_threads, most_banks = 32;

/// Shared memory serves one number from each of its banks in a turn, to as many neighbouring threads.
int banks_of(const Footprint& footprint) {
  return most_banks * static_cast<int>(sizeof(float)) / footprint.number_bytes;
}

/// The fewest cells that fill two or more warps well.
int typical_cells(const Footprint& footprint) {
  for (int cells = 1;; ++cells) {
    const Size threads = Size{cells} * footprint.lines();
    if (threads >= 60 && 5 * threads >= 4 * divide_up(threads, warp_threads) * warp_threads) return cells;
  }
}

/// The lines of one pass over a typical block.
class Pass {
 public:
  enum class Order { regular, swapped, by_table };

  Pass(const Footprint& footprint, int slow, int fast, Order order) : banks_(banks_of(footprint)), order_(order) {
    for (int line = 0, count = typical_cells(footprint) * slow * fast; line < count; ++line) {
      lines_.push_back(kernel::LinePlace::of(line, slow, fast, order == Order::swapped));
    }
  }

  int least_turns() const { return static_cast<int>(divide_up(std::ssize(lines_), banks_)); }

  /// The turns that shared memory takes to serve one access by every line.
  int turns(int slot_stride, int slow_stride, int fast_stride) const {
    // A table can put any lines together, so then only the fullest bank counts.
    const std::size_t together = order_ == Order::by_table ? lines_.size() : banks_;
    int total = 0;
    for (std::size_t first = 0; first < lines_.size(); first += together) {
      std::array<int, most_banks> hits{};
      int most = 0;
      for (const auto& [slot, slow, fast] :
           std::span(lines_).subspan(first, std::min(together, lines_.size() - first))) {
        most = std::max(most, ++hits[(slot * slot_stride + slow * slow_stride + fast * fast_stride) & (banks_ - 1)]);
      }
      total += most;
    }
    return std::max(total, least_turns());
  }

 private:
  int banks_;
  Order order_;
  std::vector<kernel::LinePlace> lines_;
};

class LayoutSearch {
 public:
  LayoutSearch(const Footprint& footprint, bool may_swap_x_lines)
      : footprint_(footprint),
        may_swap_(may_swap_x_lines),
        along_z_(footprint, footprint.nodes[1], footprint.nodes[0], Pass::Order::regular),
        along_y_(footprint, footprint.points[2], footprint.nodes[0], Pass::Order::by_table),
        along_x_(footprint, footprint.points[2], footprint.points[1], Pass::Order::regular),
        swapped_x_(footprint, footprint.points[2], footprint.points[1], Pass::Order::swapped) {}

  ScratchLayout best() {
    std::array nesting{0, 1, 2};
    for (bool is_new = true; is_new; is_new = std::ranges::next_permutation(nesting).found) {
      for (int in_line = 0; in_line < 6; ++in_line) {
        for (int in_layer = 0; in_layer < banks_of(footprint_); ++in_layer)
          consider_slots(footprint_.padded({in_line, in_layer, 0}, nesting));
      }
    }
    return best_;
  }

 private:
  /// Trying every padding of the slot for every array would take longer than the rest of a run's set-up. The likeliest
  /// ones let a cell's lines go on in the banks where those of the cell before left off.
  void consider_slots(const kernel::ScratchStrides& unpadded) {
    const int banks = banks_of(footprint_);
    const auto with_remainder = [&](int remainder) {
      kernel::ScratchStrides strides = unpadded;
      strides.slot += (remainder - strides.slot) & (banks - 1);
      return strides;
    };
    // The slot's stride matters only to a block of several cells.
    if (has_one_cell_) return void(consider(unpadded));
    bool is_promising = false;
    for (const int next : {footprint_.nodes[1] * unpadded.row, footprint_.points[2] * unpadded.plane,
                           footprint_.points[1] * unpadded.row})
      is_promising |= consider(with_remainder(next));
    for (int remainder = 0; is_promising && remainder < banks; ++remainder) consider(with_remainder(remainder));
  }

  /// Returns whether the layout is near the best.
  bool consider(const kernel::ScratchStrides& strides) {
    // Padding takes room from other blocks.
    const double most_turns = least_cost_ / std::pow(strides.slot, 0.2), near = 1.12 * most_turns;
    const int y = along_y_.least_turns();
    int z = along_z_.least_turns(), x = along_x_.least_turns();
    if (weighted(z, y, x) >= most_turns) return false;
    z = along_z_.turns(strides.slot, strides.row, strides.column);
    if (weighted(z, y, x) >= near) return false;
    const int regular = along_x_.turns(strides.slot, strides.plane, strides.row);
    x = may_swap_ ? std::min(regular, swapped_x_.turns(strides.slot, strides.plane, strides.row)) : regular;
    if (weighted(z, y, x) >= near) return false;
    const int turns = weighted(z, along_y_.turns(strides.slot, strides.plane, strides.column), x);
    if (turns < most_turns) {
      least_cost_ *= turns / most_turns;
      best_ = {strides, x < regular};
    }
    return turns < near;
  }

  /// The weights are a gradient's accesses along each line. Where points are nodes, y has only the derivative to add.
  int weighted(int z, int y, int x) const {
    const int nodes = footprint_.nodes[1], points = footprint_.points[1];
    const int along_y = nodes == points ? 5 * nodes : 4 * nodes + 6 * points;
    return 4 * footprint_.points[2] * z + along_y * y + 6 * footprint_.nodes[0] * x;
  }

  Footprint footprint_;
  bool may_swap_, has_one_cell_ = typical_cells(footprint_) == 1;
  Pass along_z_, along_y_, along_x_, swapped_x_;
  ScratchLayout best_{};
  double least_cost_ = std::numeric_limits<float>::max();
};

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

kernel::ScratchStrides Footprint::padded(std::array<int, 3> padding, std::array<int, 3> nesting) const {
  const std::array extents{nodes[0], std::max(points[1], nodes[1]), points[2]};
  const auto [inner, middle, outer] = nesting;
  std::array<int, 3> along{};
  along[inner] = 1;
  along[middle] = extents[inner] + padding[0];
  along[outer] = along[middle] * extents[middle] + padding[1];
  const int array = along[outer] * extents[outer];
  return {along[0], along[1], along[2], array, array * arrays + padding[2]};
}

ScratchLayout best_layout(const Runtime& runtime, const Footprint& footprint, bool may_swap_x_lines) {
  const auto [known, is_new] = runtime.attached<KnownLayouts>().layouts.try_emplace({footprint, may_swap_x_lines});
  if (is_new) known->second = LayoutSearch(footprint, may_swap_x_lines).best();
  return known->second;
}

std::vector<int> y_line_table(const Footprint& footprint, const kernel::ScratchStrides& strides, int cells) {
  const int banks = banks_of(footprint), per_cell = footprint.points[2] * footprint.nodes[0];
  std::vector<std::vector<int>> by_bank(banks);
  int left = cells * per_cell;
  for (int line = 0; line < left; ++line) {
    const auto [slot, k, i] = kernel::LinePlace::of(line, footprint.points[2], footprint.nodes[0], false);
    const auto start = static_cast<int>(slot * strides.slot + k * strides.plane + i * strides.column);
    by_bank[start % banks].push_back(start);
  }

  std::vector<int> table(divide_up(per_cell, footprint.lines()) * cells * footprint.lines(), -1);
  // Conflicts cost less than another warp would.
  const auto room = static_cast<int>(std::min(std::ssize(table), divide_up(left, warp_threads) * warp_threads));
  for (int place = 0; place < room && left > 0; place += banks) {
    // One line of each bank, and more if the rest would not fit.
    const int end = std::min(place + banks, room);
    int thread = place;
    for (bool is_first = true; thread < end && (is_first || left > room - end); is_first = false) {
      std::ranges::stable_sort(by_bank, std::greater{}, &std::vector<int>::size);
      for (std::vector<int>& bank : by_bank) {
        if (bank.empty() || thread == end || (!is_first && left <= room - end)) break;
        table[thread++] = bank.back();
        bank.pop_back();
        --left;
      }
    }
  }
  return table;
}

}  // namespace kiln::internal
