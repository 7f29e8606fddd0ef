#include "kiln/operator/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::internal {
namespace {

using kernel::Scratch;
using kernel::ScratchStrides;

// The register caps that an SM of 65,536 registers offers: 32, 40, 48, 64, 80, 96, 128, 168 and 255.
constexpr std::array resident_thread_steps{2048, 1536, 1280, 1024, 768, 640, 512, 384, 256};

Size scratch_bytes(const Footprint& footprint, const Schedule& schedule, const ScratchStrides& strides, int cells) {
  const Size staged = schedule.stages_tangent ? Size{cells} / footprint.copies * footprint.tangent_numbers : 0;
  const auto bytes = [&]<class T>() { return kernel::ElementScratch<T>(strides, cells, staged).bytes(); };
  return with_type(footprint.number_bytes == 4 ? Precision::single : Precision::full, bytes) * schedule.target.lanes;
}

/// A block that stages its tangents has all the copies of its items.
int least_cells(const Footprint& footprint, const Schedule& schedule) {
  return schedule.stages_tangent ? footprint.copies : 1;
}

Size least_scratch_bytes(const Footprint& footprint, const Schedule& schedule) {
  return scratch_bytes(footprint, schedule, scratch_strides(footprint, schedule), least_cells(footprint, schedule));
}

/// How many turns shared memory takes to serve one access by each of some lines, per line.
double bank_turns(int slow, int fast, int slow_stride, int fast_stride, int slot_stride, int banks) {
  constexpr int sampled_lines = 128;
  const int lines = std::max(1, sampled_lines / (slow * fast)) * slow * fast;
  int turns = 0;
  for (int first = 0; first < lines; first += banks) {
    std::array<int, 32> hits{};
    for (int line = first; line < std::min(lines, first + banks); ++line) {
      ++hits[(line / (slow * fast) * slot_stride + line / fast % slow * slow_stride + line % fast * fast_stride) % banks];
    }
    turns += *std::ranges::max_element(hits);
  }
  return static_cast<double>(turns) / lines;
}

double cost_of(const Footprint& footprint, const ScratchStrides& strides) {
  const auto [px, py, pz] = footprint.nodes;
  const int qy = footprint.points[1], qz = footprint.points[2], banks = 128 / footprint.number_bytes;
  const double along_z = bank_turns(py, px, strides.row, 1, strides.slot, banks) * 2 * py;
  const double along_y = bank_turns(qz, px, strides.plane, 1, strides.slot, banks) * (2 * py + 3 * qy);
  const double along_x = bank_turns(qz, qy, strides.plane, strides.row, strides.slot, banks) * 3 * qy;
  // Padding takes room from other blocks.
  return (along_z + along_y + along_x) * std::sqrt(strides.slot);
}

int estimated_registers(const KernelPlan& plan, const Footprint& footprint, const Schedule& schedule) {
  if (schedule.scratch == Scratch::local) return schedule.target.limits.registers_per_thread;
  const int line = footprint.points[0];
  const int geometry = plan.geometry_binding && !plan.has_curved_geometry() ? (plan.has_gradients() ? 15 : 5) : 0;
  const int under_way = schedule.stages_tangent ? 0 : std::min(2 * plan.tangent_numbers, 24);
  const int numbers = footprint.arrays * line + line + geometry + under_way;
  return 24 + numbers * footprint.number_bytes / 4 + (plan.is_light ? 0 : 96);
}

/// Adds the caps nearest to the kernel's needs. It is no use to allow more threads than shared memory has room for.
void add_register_caps(const KernelPlan& plan, Schedule schedule, std::size_t count, std::vector<Schedule>& all) {
  const Footprint footprint(plan);
  const GpuLimits& limits = schedule.target.limits;
  const int least_threads = schedule.scratch == Scratch::local ? 1 : least_cells(footprint, schedule) * footprint.lines();
  Size most_threads = limits.threads_per_multiprocessor;
  if (schedule.scratch == Scratch::shared) {
    const Size blocks = limits.shared_bytes_per_multiprocessor / least_scratch_bytes(footprint, schedule);
    most_threads = std::min(most_threads, blocks * least_threads + 128);
  }
  std::vector<Schedule> caps;
  for (const int threads : resident_thread_steps) {
    schedule.resident_threads = threads;
    if (schedule.max_threads() < least_threads) continue;
    if (!caps.empty() && caps.back().resident_threads > most_threads) caps.pop_back();
    caps.push_back(schedule);
  }
  const double needed = estimated_registers(plan, footprint, schedule);
  std::ranges::stable_sort(caps, {}, [&](const Schedule& cap) {
    return std::abs(std::log(limits.registers_per_multiprocessor / needed / cap.resident_threads));
  });
  std::copy_n(caps.begin(), std::min(caps.size(), count), std::back_inserter(all));
}

}  // namespace

Target Target::of(const Device& device) {
  return {device.is_gpu(), device.is_gpu() ? 1 : Device::simd_bytes() / static_cast<int>(sizeof(double)), device.limits()};
}

int arrays_of(const FieldPlan& field, int dimension) { return field.components * (field.has_gradient ? dimension : 1); }

Footprint::Footprint(const KernelPlan& plan) : nodes{1, 1, 1}, number_bytes(static_cast<int>(bytes_of(plan.precision))), tangent_numbers(static_cast<int>(plan.tangent_numbers * plan.points_per_item())), copies(plan.copies) {
  std::ranges::transform(plan.rules(), points.begin(), &Quadrature::size);
  for (const auto* fields : {&plan.sources, &plan.targets}) {
    int total = 1;
    for (const FieldPlan& field : *fields) {
      total += arrays_of(field, plan.domain->dimension());
      for (int d = 0; d < 3; ++d) nodes[d] = std::max(nodes[d], field.tables[d].functions);
    }
    arrays = std::max({arrays, total - 1, 1});
  }
}

bool Footprint::unrolls_contractions() const { return nodes[0] * points[0] <= 11 * 12; }

ScratchStrides scratch_strides(const Footprint& footprint, const Schedule& schedule) {
  const auto padded = [&](int in_row, int in_plane, int in_slot) {
    const int row = footprint.nodes[0] + in_row;
    const int plane = row * std::max(footprint.points[1], footprint.nodes[1]) + in_plane;
    return ScratchStrides{row, plane, plane * footprint.points[2], plane * footprint.points[2] * footprint.arrays + in_slot};
  };
  ScratchStrides best = padded(0, 0, 0);
  // On a CPU, an odd plane spreads a line along z over the sets of the cache.
  if (!schedule.target.is_gpu && schedule.scratch == Scratch::shared) return padded(0, 1 - best.plane % 2, 0);
  if (schedule.scratch != Scratch::shared) return best;
  double least = std::numeric_limits<double>::infinity();
  for (int padding = 0; padding < 2 * 8 * 16; ++padding) {
    const ScratchStrides strides = padded(padding / 128, padding / 16 % 8, padding % 16);
    if (const double cost = cost_of(footprint, strides); cost < least) least = cost, best = strides;
  }
  return best;
}

std::vector<Schedule> propose_schedules(const KernelPlan& plan, const Target& target) {
  if (!target.is_gpu) return {{target}};
  const Footprint footprint(plan);
  const Size room = target.limits.shared_bytes_per_block;
  std::vector<Schedule> schedules;
  add_register_caps(plan, {target, least_scratch_bytes(footprint, {target}) <= room ? Scratch::shared : Scratch::global}, 3, schedules);

  const Schedule staged{.target = target, .stages_tangent = true};
  const bool has_pairs = plan.tangent_numbers > 0 && plan.tangent_numbers % 2 == 0;
  if (has_pairs && 2 * least_scratch_bytes(footprint, staged) <= room) add_register_caps(plan, staged, 2, schedules);

  // Only at degree 1 does an element fit a thread's registers.
  const bool is_small = footprint.nodes[0] <= 2 && footprint.scratch_numbers() * footprint.number_bytes <= 72 * 8;
  if (is_small && plan.is_light) add_register_caps(plan, {target, Scratch::local}, 2, schedules);
  return schedules;
}

std::vector<BlockShape> propose_blocks(const KernelPlan& plan, const Schedule& schedule, const Kernel& kernel) {
  const Footprint footprint(plan);
  const ScratchStrides strides = scratch_strides(footprint, schedule);
  const auto shared_bytes = [&](int cells) {
    return schedule.scratch == Scratch::shared ? scratch_bytes(footprint, schedule, strides, cells) : 0;
  };
  if (!schedule.target.is_gpu) return {{.shared_bytes = shared_bytes(1)}};

  const GpuLimits& limits = schedule.target.limits;
  const int per_cell = schedule.scratch == Scratch::local ? 1 : footprint.lines(), step = least_cells(footprint, schedule);
  // Small domains need small blocks to reach every multiprocessor.
  const Size share = divide_up(Size{plan.domain->items()} * plan.copies, limits.multiprocessors);
  const Size most_cells = schedule.scratch == Scratch::global ? 1 : std::max<Size>(share, limits.warp_threads / per_cell);
  std::vector<BlockShape> blocks;
  for (const int threads : {32, 64, 96, 128, 160, 192, 256, 384}) {
    const int cells = step * static_cast<int>(std::max<Size>(std::min<Size>(threads / per_cell, most_cells) / step, 1));
    if (!blocks.empty() && blocks.back().cells == cells) continue;
    BlockShape block{cells, cells * per_cell, shared_bytes(cells)};
    if (block.threads > schedule.max_threads() || block.shared_bytes > limits.shared_bytes_per_block) break;
    block.blocks_per_multiprocessor = kernel.blocks_per_multiprocessor(block.threads, block.shared_bytes);
    block.occupancy = 1.0 * block.blocks_per_multiprocessor * block.threads / limits.threads_per_multiprocessor;
    if (block.blocks_per_multiprocessor > 0) blocks.push_back(block);
  }
  if (blocks.empty()) {
    throw Error("{} does not fit this GPU: a block needs {} threads of {} registers. Use fewer quadrature points.",
                plan.name, per_cell, kernel.attributes().registers);
  }
  // At equal occupancy, smaller blocks lose less time at barriers.
  std::ranges::stable_sort(blocks, {}, [](const BlockShape& block) { return block.occupancy * (block.threads - 2048); });
  return blocks;
}

}  // namespace kiln::internal
