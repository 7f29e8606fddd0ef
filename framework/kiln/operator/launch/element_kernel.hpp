#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kiln/operator/launch/schedule.hpp"
#include "kiln/space/ordered_sum.hpp"

namespace kiln::internal {

/// The time, and the factor of u in its rate.
struct Clock {
  double time = 0, shift = 0;
};

/// A plan, compiled and tied to its arrays.
class ElementKernel {
 public:
  /// Collective.
  ElementKernel(KernelPlan plan, const Schedule& schedule);
  /// With the likeliest schedule. It is also compiled for the runtime's `also_compile_for`. Collective.
  explicit ElementKernel(const KernelPlan& plan);

  const KernelPlan& plan() const { return plan_; }
  const Schedule& schedule() const { return schedule_; }
  const Kernel& compiled() const { return kernel_; }

  /// The shapes that it can be launched with. The first is used.
  std::vector<BlockShape> blocks;

  /// For the bindings that the plan leaves to the caller.
  kernel::Binding& binding(int number) { return arguments_.bindings[number]; }

  /// Takes up changes to the context and to passive arrays. A change to a baked field compiles, which is collective.
  void prepare(const Clock& clock);
  /// Queues the kernel on items that all need the halo, or all do not.
  void launch(Domain::Segment items);

  /// In reproducible mode, the sum of each target's results.
  struct PendingSum {
    Port* port;
    OrderedSum sum;
  };
  std::vector<PendingSum>& sums() { return sums_; }

 private:
  void compile();
  void tie(const FieldPlan& field, Halo::Direction direction);
  void make_global_scratch();

  KernelPlan plan_;
  Schedule schedule_;
  Kernel kernel_;
  std::map<std::string, std::string> defines_;
  Size context_version_ = 0;
  kernel::ElementArguments arguments_{};
  std::vector<std::shared_ptr<const void>> arrays_;
  std::vector<PendingSum> sums_;
};

/// Runs the kernels over their domains, adding to their targets. Interior items run while the halo travels, half on its
/// way in and half on its way out. Collective.
void sweep(std::span<ElementKernel* const> kernels, const Clock& clock = {});

inline void sweep(ElementKernel& kernel, const Clock& clock = {}) { sweep(std::array{&kernel}, clock); }

}  // namespace kiln::internal
