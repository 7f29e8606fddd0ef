#include "kiln/operator/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

namespace kiln::internal {
namespace {

using kernel::Scratch;
using kernel::ScratchStrides;

// The register caps that an SM of 65,536 registers offers: 32, 40, 48, 64, 80, 96, 128, 168 and 255.
constexpr std::array resident_thread_steps{2048, 1536, 1280, 1024, 768, 640, 512, 384, 256};

Size scratch_bytes(const Footprint& footprint, const Schedule& schedule, int cells) {
  return kernel::ElementScratch<char>(scratch_strides(footprint, schedule), cells).bytes() * footprint.number_bytes *
         schedule.target.lanes;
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

int estimated_registers(const KernelPlan& plan, const Footprint& footprint, Scratch scratch) {
  const int geometry = plan.geometry_binding && !plan.has_curved_geometry() ? 15 : 0;
  const int numbers = scratch == Scratch::local ? footprint.scratch_numbers() : footprint.arrays * footprint.points[0];
  return 24 + (numbers + geometry + footprint.points[0]) * footprint.number_bytes / 4 + (plan.is_light ? 0 : 96);
}

/// Caps near the kernel's needs. There is no use in room for more threads than shared memory has room for.
std::vector<Schedule> register_caps(const KernelPlan& plan, const Footprint& footprint, Schedule schedule) {
  const GpuLimits& limits = schedule.target.limits;
  const int least_threads = schedule.scratch == Scratch::local ? 1 : footprint.lines();
  Size most_threads = limits.threads_per_multiprocessor;
  if (schedule.scratch == Scratch::shared) {
    const Size cells = limits.shared_bytes_per_multiprocessor / scratch_bytes(footprint, schedule, 1);
    most_threads = std::min(most_threads, cells * footprint.lines() + 128);
  }
  std::vector<Schedule> schedules;
  for (const int threads : resident_thread_steps) {
    schedule.resident_threads = threads;
    if (schedule.max_threads() < least_threads) continue;
    if (!schedules.empty() && schedules.back().resident_threads > most_threads) schedules.pop_back();
    schedules.push_back(schedule);
  }
  const double needed = estimated_registers(plan, footprint, schedule.scratch);
  std::ranges::stable_sort(schedules, {}, [&](const Schedule& candidate) {
    return std::abs(std::log(limits.registers_per_multiprocessor / needed / candidate.resident_threads));
  });
  const std::size_t count = std::getenv("KILN_X_ALL") ? 5 : schedule.scratch == Scratch::local ? 2 : 3;
  schedules.resize(std::min(schedules.size(), count), schedule);
  return schedules;
}

}  // namespace

Target Target::of(const Device& device) {
  return {device.is_gpu(), device.is_gpu() ? 1 : Device::simd_bytes() / static_cast<int>(sizeof(double)), device.limits()};
}

int arrays_of(const FieldPlan& field, int dimension) { return field.components * (field.has_gradient ? dimension : 1); }

Footprint::Footprint(const KernelPlan& plan) : nodes{1, 1, 1}, number_bytes(static_cast<int>(bytes_of(plan.precision))) {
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
  const Footprint footprint(plan);
  const int scratch_words = footprint.scratch_numbers() * footprint.number_bytes / 4;
  const bool fits_registers = plan.is_hot && plan.is_light && plan.points_per_item() <= 64 && scratch_words <= 290;
  if (!target.is_gpu) return {{target}};

  const bool fits_shared = scratch_bytes(footprint, {target}, 1) <= target.limits.shared_bytes_per_block;
  std::vector<Schedule> schedules = register_caps(plan, footprint, {target, fits_shared ? Scratch::shared : Scratch::global});
  if (fits_registers) std::ranges::copy(register_caps(plan, footprint, {target, Scratch::local}), std::back_inserter(schedules));
  return schedules;
}

std::vector<BlockShape> propose_blocks(const KernelPlan& plan, const Schedule& schedule, const Kernel& kernel) {
  const Footprint footprint(plan);
  const bool is_shared = schedule.scratch == Scratch::shared;
  const Size cell_bytes = is_shared ? scratch_bytes(footprint, schedule, 1) : 0;
  if (!schedule.target.is_gpu) return {{.shared_bytes = cell_bytes}};

  const GpuLimits& limits = schedule.target.limits;
  const int per_cell = schedule.scratch == Scratch::local ? 1 : footprint.lines();
  // Small domains need small blocks to reach every multiprocessor.
  const Size most_cells = schedule.scratch == Scratch::global
                              ? 1
                              : divide_up(Size{plan.domain->items()} * plan.copies + 1, limits.multiprocessors);
  std::vector<BlockShape> blocks;
  for (const int threads : {32, 64, 96, 128, 160, 192, 256, 384}) {
    const int cells = static_cast<int>(std::clamp<Size>(threads / per_cell, 1, per_cell == 1 ? threads : most_cells));
    BlockShape block{schedule.scratch == Scratch::global ? 1 : cells};
    if (!blocks.empty() && blocks.back().cells == block.cells) continue;
    block.threads = block.cells * per_cell;
    block.shared_bytes = block.cells * cell_bytes;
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
