#include "kiln/operator/launch/clearing.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/device/driver.hpp"

namespace kiln::internal {

bool may_clear(const KernelPlan& plan, const Schedule& schedule) {
  if (!plan.sets_result || plan.targets.size() != 1 || plan.targets.front().access != kernel::Access::indexed)
    return false;
  if (!schedule.target.is_gpu) return true;
  const bool has_watchers = plan.is_product() && Footprint(plan).lines() >= kernel::Clearing::window;
  return has_watchers && schedule.scratch == kernel::Scratch::shared;
}

bool should_clear(const KernelPlan& plan, const Schedule& schedule) {
  if (!may_clear(plan, schedule)) return false;
  const Port& port = *plan.targets.front().port;
  const Nodes& nodes = *port.space.shared_nodes();
  // Items that need the halo run apart from the others, and may add anywhere.
  if (nodes.has_neighbours() || plan.domain->halo().count > 0) return false;
  if (port.whole || !nodes.numbering.is_by_owner() || !plan.domain->has_all_elements()) return false;
  // A shorter vector stays in a GPU's cache anyway.
  constexpr Size least_bytes = 16 << 20;
  return !schedule.target.is_gpu || port.space.size() * bytes_of(plan.precision) >= least_bytes;
}

ClearingLaunch plan_clearing(const KernelPlan& plan, const Target& target, int cells) {
  const Space& space = plan.targets.front().port->space;
  const Numbering& numbering = space.shared_nodes()->numbering;
  const double per_item = 1.0 * numbering.owned / plan.domain->items();
  kernel::Clearing clearing{.nodes = numbering.owned, .components = space.components()};
  const auto set_group = [&](double items, int multiple) {
    clearing.chunk = static_cast<int>(std::ceil(items * per_item / multiple)) * multiple;
    clearing.lead = static_cast<int>(divide_up(numbering.lead.value(), clearing.chunk));
  };
  if (!target.is_gpu) {
    set_group(target.lanes, 1);
    return {clearing, 0};
  }

  // A large chunk needs fewer blocks to clear it. But the launch starts by waiting for the first ones, and a stored
  // tangent pushes zeros out of the cache if they wait too long.
  constexpr double least_chunk_bytes = 32 << 10, most_chunk_bytes = 64 << 10, least_chunks = 1200;
  const auto all_bytes = static_cast<double>(space.size() * bytes_of(plan.precision));
  const double chunk_bytes = std::clamp(all_bytes / least_chunks, least_chunk_bytes,
                                        plan.tangent_numbers > 1 ? least_chunk_bytes : most_chunk_bytes);
  const double items = 1.0 * cells / plan.copies, block_bytes = all_bytes * items / plan.domain->items();
  clearing.group_bits = std::max(1, static_cast<int>(std::lround(std::log2(1 + chunk_bytes / block_bytes))));
  const int workers = (1 << clearing.group_bits) - 1;
  constexpr int entries_in_cache_line = 32;
  set_group(workers * items, entries_in_cache_line);
  // With one stage ahead no block would wait for a later one. With two, few wait at all.
  clearing.front = clearing.lead + 2 * kernel::Clearing::stage;
  return {clearing, clearing.front + divide_up(divide_up(Size{plan.domain->items()} * plan.copies, cells), workers)};
}

ClearingCounts::ClearingCounts(const Device& device, Size most_chunks)
    : device_(device),
      stages_(static_cast<int>(divide_up(most_chunks, kernel::Clearing::stage))),
      counts_(device, Size{3} * stages_ * kernel::Clearing::spacing, "cleared chunks") {
  counts_.zero();
}

void ClearingCounts::give_to(kernel::Clearing& clearing) {
  int* first = counts_.modify(Side::device).data();
  const Size each = Size{stages_} * kernel::Clearing::spacing;
  if (device_.driver().is_captured()) {
    clearing.cleared = first + 2 * each;
    device_.zero(clearing.cleared, each * Size{sizeof(int)});
    return;
  }
  clearing.cleared = first + turn_ * each;
  clearing.next = first + (1 - turn_) * each;
  clearing.stages = stages_;
}

}  // namespace kiln::internal
