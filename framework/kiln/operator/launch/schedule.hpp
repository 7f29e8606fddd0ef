// How an element kernel's work is spread over a device.
#pragma once

#include <vector>

#include "kiln/operator/launch/scratch_layout.hpp"
#include "kiln/planner/target.hpp"

namespace kiln::internal {

/// What is compiled in. The number of items in a block is not: that is chosen for the compiled kernel.
struct Schedule {
  Target target;
  kernel::Scratch scratch = kernel::Scratch::shared;
  ScratchLayout layout;
  /// The stored tangent or the straight elements' maps, if they are copied to shared memory, and the numbers of one
  /// item. That takes room, but keeps more bytes under way.
  struct Staged {
    int binding = -1, numbers = 0;
  } staged;
  /// The registers of a thread are capped so that a multiprocessor holds this many threads.
  int resident_threads = 0;
  /// Whether a thread that does a whole cell that is no product has its own code for each point.
  bool unrolls_dense_points = false;

  int interleave() const {
    return !target.is_gpu ? target.lanes : scratch == kernel::Scratch::local ? Domain::batch : 1;
  }
  int min_blocks() const { return resident_threads > target.limits.threads_per_block ? 2 : 1; }
  int max_threads() const { return resident_threads / min_blocks(); }
};

/// How hard the host's compiler should try.
Optimisation host_optimisation(const KernelPlan& plan);

/// Whether the kernel adds up the faces between neighbours before it scatters. See kernel/element/joins.hpp.
bool joins_faces(const KernelPlan& plan, const Schedule& schedule);

/// Whether its geometry is SharedFaces.
bool reads_shared_faces(const KernelPlan& plan, const Schedule& schedule);

Schedule likeliest_schedule(const KernelPlan& plan, const Target& target);

/// The schedules worth timing, the likeliest first.
std::vector<Schedule> propose_schedules(const KernelPlan& plan, const Target& target);

/// A block of threads, with the share of a multiprocessor's threads that such blocks keep at work.
struct BlockShape {
  int cells = 1, threads = 1;
  Size shared_bytes = 0;
  int blocks_per_multiprocessor = 1;
  double occupancy = 0;
  const int* y_lines = nullptr;  ///< On the device. See y_line_table.
};

/// The blocks worth timing for a compiled kernel, the best by CUDA's occupancy calculation first.
std::vector<BlockShape> propose_blocks(const KernelPlan& plan, const Schedule& schedule, const Kernel& kernel);

}  // namespace kiln::internal
