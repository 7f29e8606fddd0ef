#include "kiln/operator/launch/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/operator/codegen/dense_layout.hpp"
#include "kiln/planner/planner.hpp"

namespace kiln::internal {
namespace {

using kernel::Scratch;

// The register caps that a multiprocessor with 65,536 registers offers: 32, 40, 48, 56, 64, 72, 80, 96, 128, 168 and
// 255.
constexpr std::array resident_thread_steps{2048, 1536, 1280, 1152, 1024, 896, 768, 640, 512, 384, 256};

Size shared_bytes(const KernelPlan& plan, const Schedule& schedule, int cells) {
  if (schedule.scratch != Scratch::shared) return 0;
  const Size staged = Size{kernel::items_in_block(cells, plan.copies)} * schedule.staged.numbers;
  const auto bytes = [&]<class T>() {
    return kernel::ElementScratch<T>(schedule.layout.strides, cells, staged).bytes();
  };
  return with_type(plan.precision, bytes) * schedule.target.lanes;
}

bool stages_tangent(const KernelPlan& plan, const Schedule& schedule) {
  return plan.tangent_binding == schedule.staged.binding;
}

/// A block that stages its tangents has all the copies of its items, so that they read each only once.
int least_cells(const KernelPlan& plan, const Schedule& schedule) {
  return stages_tangent(plan, schedule) ? plan.copies : 1;
}

int threads_per_cell(const KernelPlan& plan, const Schedule& schedule) {
  return schedule.scratch == Scratch::local ? 1 : Footprint(plan).lines();
}

/// A guess at the registers that a thread would take if it could. It only decides which caps are tried.
int estimated_registers(const KernelPlan& plan, const Schedule& schedule) {
  if (schedule.scratch == Scratch::local) return schedule.target.limits.registers_per_thread;
  constexpr int for_addresses = 22, for_heavy_physics = 96, register_bytes = 4;
  // These count numbers: of a straight element's map, and of a tangent whose loads have been started.
  constexpr int map_with_adjugate = 16, map_alone = 5, most_under_way = 24;
  const Footprint footprint(plan);
  const int line = footprint.points[0];
  const int geometry = !plan.geometry_binding || plan.has_nodal_geometry() ? 0
                       : plan.has_gradients()                              ? map_with_adjugate
                                                                           : map_alone;
  const int under_way = stages_tangent(plan, schedule) ? 0 : std::min(2 * plan.tangent_numbers, most_under_way);
  // A dense table's loop has four steps' entries and values under way.
  constexpr int in_dense_loop = 24;
  const int numbers = footprint.arrays * line + (plan.is_product() ? line : in_dense_loop) + geometry + under_way;
  return for_addresses + numbers * footprint.number_bytes / register_bytes + (plan.is_light ? 0 : for_heavy_physics);
}

/// The schedule with each of the register caps nearest to its needs. It is no use to leave registers for more threads
/// than shared memory has room for.
std::vector<Schedule> with_register_caps(const KernelPlan& plan, Schedule schedule, std::size_t count) {
  const GpuLimits& limits = schedule.target.limits;
  const int cells = least_cells(plan, schedule), least_threads = cells * threads_per_cell(plan, schedule);
  const Size blocks = limits.shared_bytes_per_multiprocessor / std::max<Size>(shared_bytes(plan, schedule, cells), 1);
  // A cap just above what shared memory allows is still worth trying, since the caps are steps apart.
  constexpr int slack = 128;
  const Size most_threads = std::min<Size>(limits.threads_per_multiprocessor, blocks * least_threads + slack);
  std::vector<Schedule> caps;
  for (const int threads : resident_thread_steps) {
    schedule.resident_threads = threads;
    if (schedule.max_threads() < least_threads) continue;
    if (!caps.empty() && caps.back().resident_threads > most_threads) caps.pop_back();
    caps.push_back(schedule);
  }
  const double needed = estimated_registers(plan, schedule);
  std::ranges::stable_sort(caps, {}, [&](const Schedule& cap) {
    return std::abs(std::log(limits.registers_per_multiprocessor / needed / cap.resident_threads));
  });
  caps.resize(std::min(caps.size(), count), schedule);
  return caps;
}

Schedule plain_schedule(const KernelPlan& plan, const Target& target) {
  const Footprint footprint(plan);
  // On a CPU, an odd plane spreads a line along z over the sets of the cache.
  if (!target.is_gpu) return {target, Scratch::shared, {footprint.padded({0, 1 - footprint.unpadded().plane % 2, 0})}};
  const bool has_point_data = plan.tangent_binding || !plan.data.empty() || !plan.is_hot;
  Schedule shared{target, Scratch::shared, best_layout(plan.domain->runtime(), footprint, !has_point_data)};
  // Each thread needs the whole map, and shared memory hands one number to many threads in fewer turns.
  constexpr int numbers_in_trilinear_map = 24;
  if (plan.is_hot && plan.geometry_binding && !plan.has_nodal_geometry() && footprint.points[2] > 1) {
    shared.staged = {*plan.geometry_binding, numbers_in_trilinear_map};
  }
  if (shared_bytes(plan, shared, 1) <= target.limits.shared_bytes_per_block) return shared;
  return {target, Scratch::global, {footprint.unpadded()}};
}

/// The ways to do a cell that is no product, the likeliest first. A thread for each cell needs no scratch memory, and
/// is the fastest while the cell fits its registers.
std::vector<Schedule> dense_schedules(const KernelPlan& plan, const Target& target) {
  Schedule by_points{target, Scratch::shared}, by_cells{target, Scratch::local};
  // An odd length spreads the cells of a block over the banks.
  by_points.layout.strides = {.row = 1, .slot = DenseLayout(plan, by_points).scratch_numbers | 1};
  if (target.is_gpu && shared_bytes(plan, by_points, 1) > target.limits.shared_bytes_per_block) {
    by_points.scratch = Scratch::global;
  }
  // Kernels that assemble read a tangent that is not interleaved on a GPU.
  if (!plan.is_hot) return {by_points};

  const DenseLayout looped(plan, by_cells);
  constexpr Size most_bytes_in_registers = 800;
  if (looped.scratch_numbers * bytes_of(plan.precision) > most_bytes_in_registers) return {by_points};
  // A CPU's compiler unrolls no longer loops.
  constexpr int most_unrolled = 32;
  const auto with_layout = [&](const DenseLayout& layout) -> std::vector<Schedule> {
    if (!target.is_gpu && layout.most_nodes > most_unrolled) return {by_points};
    by_cells.layout.strides = {.row = 1, .slot = std::max(layout.scratch_numbers, 1)};
    return {by_cells, by_points};
  };

  // On a GPU that is degree 4 on tetrahedra, or degree 2 for three components: longer code outgrows the instruction
  // cache. A CPU keeps each entry as a whole SIMD register's worth of constants, which outgrow its cache sooner.
  const Size most_products = target.is_gpu ? 4000 : host_optimisation(plan) == Optimisation::full ? 2500 : 400;
  by_cells.unrolls_dense_points = plan.is_light && plan.points_per_item() <= most_unrolled;
  if (by_cells.unrolls_dense_points) {
    if (const DenseLayout unrolled(plan, by_cells); unrolled.products <= most_products) return with_layout(unrolled);
    by_cells.unrolls_dense_points = false;
  }
  // A loop cannot pick the register that holds its point's node.
  return looped.has_collocated_field ? std::vector{by_points} : with_layout(looped);
}

}  // namespace

Optimisation host_optimisation(const KernelPlan& plan) {
  const auto points = static_cast<double>(plan.points());
  return Planner::of(plan.domain->runtime())->optimisation(points, plan.is_hot, plan.effort);
}

bool joins_faces(const KernelPlan& plan, const Schedule& schedule) {
  if (!plan.is_hot || !plan.is_light || plan.domain->item_kind() != CellKind::hexahedron) return false;
  if (plan.targets.size() != 1 || plan.targets.front().access != kernel::Access::indexed) return false;
  const Footprint footprint(plan);
  const int nodes = plan.targets.front().tables.degree + 1;
  if (nodes < 2 || nodes != footprint.nodes[0] || nodes > footprint.points[0]) return false;
  if (!schedule.target.is_gpu) return host_optimisation(plan) == Optimisation::full;
  // A kernel that works out a map for one component's gradient is bound by the L1 cache and by arithmetic.
  if (plan.geometry_binding && plan.has_gradients() && plan.targets.front().components == 1) return false;
  // Above these degrees the fastest block holds one item, which has nothing to join.
  constexpr int if_staged = 4, if_recomputed = 7, if_stored = 8;
  const int most_degree = stages_tangent(plan, schedule) ? if_staged
                          : plan.geometry_binding        ? if_recomputed
                                                         : if_stored;
  return schedule.scratch == Scratch::shared && nodes - 1 <= most_degree;
}

bool reads_shared_faces(const KernelPlan& plan, const Schedule& schedule) {
  if (!plan.geometry_binding || plan.has_nodal_geometry() || schedule.scratch != Scratch::local) return false;
  // The extra subtractions cost more than they save where gradients at many points take all the arithmetic.
  if (plan.has_gradients() && Footprint(plan).points[0] > 2) return false;
  return plan.domain->item_kind() == CellKind::hexahedron && plan.precision == Precision::full;
}

Schedule likeliest_schedule(const KernelPlan& plan, const Target& target) {
  const Schedule plain = plan.is_product() ? plain_schedule(plan, target) : dense_schedules(plan, target).front();
  return target.is_gpu ? with_register_caps(plan, plain, 1).front() : plain;
}

std::vector<Schedule> propose_schedules(const KernelPlan& plan, const Target& target) {
  if (!target.is_gpu) return {likeliest_schedule(plan, target)};
  if (!plan.is_product()) {
    std::vector<Schedule> schedules;
    for (const Schedule& way : dense_schedules(plan, target)) {
      std::ranges::copy(with_register_caps(plan, way, schedules.empty() ? 2 : 1), std::back_inserter(schedules));
    }
    return schedules;
  }
  const Schedule plain = plain_schedule(plan, target);
  // Long physics takes all the registers that it can get, and a curved element's scratch leaves room for few threads
  // anyway. A stored tangent's speed depends little on them.
  const std::size_t caps = !plan.is_light || plan.has_nodal_geometry() ? 1 : plan.tangent_binding ? 2 : 3;
  std::vector<Schedule> schedules = with_register_caps(plan, plain, caps);
  if (plain.scratch == Scratch::global) return schedules;
  const auto add = [&](const Schedule& schedule) {
    if (2 * shared_bytes(plan, schedule, least_cells(plan, schedule)) > target.limits.shared_bytes_per_block) return;
    std::ranges::copy(with_register_caps(plan, schedule, std::min<std::size_t>(caps, 2)),
                      std::back_inserter(schedules));
  };

  const Footprint footprint(plan);
  // Only at degree 1 does an element fit a thread's registers.
  constexpr int most_bytes_in_registers = 72 * sizeof(double);
  if (plan.is_light && footprint.nodes[0] <= 2 &&
      footprint.scratch_numbers() * footprint.number_bytes <= most_bytes_in_registers) {
    add({target, Scratch::local, {footprint.unpadded()}});
  } else if (plan.tangent_numbers > 0 && plan.tangent_numbers % 2 == 0) {
    const auto numbers = static_cast<int>(plan.tangent_numbers * plan.points_per_item());
    add({target, Scratch::shared, plain.layout, {plan.tangent_binding.value(), numbers}});
    // So few threads fit that only staging keeps enough bytes under way, and each variant is slow to compile.
    if (plan.keeps_state) return {schedules.back()};
  }
  return schedules;
}

std::vector<BlockShape> propose_blocks(const KernelPlan& plan, const Schedule& schedule, const Kernel& kernel) {
  if (!schedule.target.is_gpu) return {{.shared_bytes = shared_bytes(plan, schedule, 1)}};
  const GpuLimits& limits = schedule.target.limits;
  const int per_cell = threads_per_cell(plan, schedule), step = least_cells(plan, schedule);
  // Small domains need small blocks to reach every multiprocessor.
  const Size share = divide_up(Size{plan.domain->items()} * plan.copies, limits.multiprocessors);
  Size most_cells = schedule.scratch == Scratch::global ? 1 : std::max<Size>(share, limits.warp_threads / per_cell);
  // A face in 2D has one thread and a whole element's scratch, so even a warp of them may not fit.
  for (int cells = limits.warp_threads / per_cell; cells > step; cells /= 2) {
    if (shared_bytes(plan, schedule, cells) > limits.shared_bytes_per_block) most_cells = cells / 2;
  }
  std::vector<BlockShape> blocks;
  for (const int threads : {32, 64, 96, 128, 160, 192, 256, 320, 384}) {
    const int cells = step * static_cast<int>(std::max<Size>(std::min<Size>(threads / per_cell, most_cells) / step, 1));
    if (!blocks.empty() && blocks.back().cells == cells) continue;
    BlockShape block{cells, cells * per_cell, shared_bytes(plan, schedule, cells)};
    if (block.threads > schedule.max_threads() || block.shared_bytes > limits.shared_bytes_per_block) break;
    block.blocks_per_multiprocessor = kernel.blocks_per_multiprocessor(block.threads, block.shared_bytes);
    block.occupancy = 1.0 * block.blocks_per_multiprocessor * block.threads / limits.threads_per_multiprocessor;
    if (block.blocks_per_multiprocessor > 0) blocks.push_back(block);
  }
  if (blocks.empty()) {
    throw Error("{} does not fit this GPU: a block needs {} threads of {} registers. Use fewer quadrature points.",
                plan.name, per_cell, kernel.attributes().registers);
  }
  // The highest occupancy comes first, less a little for each thread: smaller blocks lose less time at barriers.
  constexpr int threads_that_cancel_all = 2048;
  std::ranges::stable_sort(
      blocks, {}, [](const BlockShape& block) { return -block.occupancy * (threads_that_cancel_all - block.threads); });
  return blocks;
}

}  // namespace kiln::internal
