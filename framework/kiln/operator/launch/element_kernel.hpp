#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kiln/operator/launch/clearing.hpp"
#include "kiln/operator/launch/schedule.hpp"
#include "kiln/operator/launch/sweep.hpp"

namespace kiln::internal {

/// What a recorded launch keeps, apart from the active vectors. While this stays the same, so does a recording's
/// result.
struct LaunchConstants {
  Size compilation;
  double time, shift, step;
  std::vector<const void*> memory;

  bool operator==(const LaunchConstants&) const = default;
};

/// What an ElementKernel compiles for the plan alone.
Source likeliest_source(const KernelPlan& plan);

/// A plan, compiled and tied to its arrays.
class ElementKernel : public DomainKernel {
 public:
  /// Collective.
  ElementKernel(KernelPlan plan, const Schedule& schedule);
  /// With the likeliest schedule. Collective.
  explicit ElementKernel(const KernelPlan& plan);

  const KernelPlan& plan() const { return plan_; }
  const Schedule& schedule() const { return schedule_; }
  const Kernel& compiled() const { return kernel_; }

  /// The shapes that it can be launched with. The first is used.
  std::vector<BlockShape> blocks;

  // For what the plan leaves to the caller.
  void bind(int binding, const void* values) { arguments_.bindings[binding].values = const_cast<void*>(values); }
  void set_tangent_layout(const kernel::TangentLayout& layout) { arguments_.tangent = layout; }
  void set_unit_entry(int entry) { arguments_.unit_entry = entry; }

  const Domain& domain() const override { return *plan_.domain; }
  std::span<ElementRestriction> restrictions() override { return restrictions_; }
  /// Takes up changes to the context and to passive arrays. A change to a baked field compiles.
  void prepare(const Clock& clock) override;
  void launch(Domain::Segment items) override;

  /// Whether it can set its result while it runs, which is faster than adding to zeros.
  bool clears() const { return clears_; }
  /// Has the next sweep do so, to the vector that is connected now. It must be the sweep's first kernel.
  void clear_result() { plan_.targets.front().port->is_unset = true; }

  /// As of the last `prepare`.
  LaunchConstants launch_constants() const;

 private:
  void compile();
  void add_restrictions(const std::vector<FieldPlan>& fields, Halo::Direction direction);
  void add_geometry(int binding);
  void make_global_scratch();
  void upload_tables();
  void upload_y_lines();
  void make_clearing_counts();
  /// Returns the blocks that this adds to the launch.
  Size start_clearing();

  KernelPlan plan_;
  Schedule schedule_;
  bool clears_;
  Kernel kernel_;
  std::map<std::string, std::string> defines_;
  Size context_version_ = 0, compilation_ = 0;
  kernel::ElementArguments arguments_{};
  std::vector<ElementRestriction> restrictions_;
  std::vector<int> restriction_bindings_;  ///< [restriction]
  std::shared_ptr<const void> geometry_, tables_;
  std::shared_ptr<const int> followers_;
  Array<int> y_lines_;
  std::optional<ClearingCounts> clearing_counts_;  ///< Only a GPU needs them.
  std::shared_ptr<void> global_scratch_, halo_scratch_;
  std::vector<std::shared_ptr<const void>> attached_inputs_;
};

/// Runs them all in one sweep.
void sweep(std::vector<ElementKernel>& kernels, const Clock& clock = {});

}  // namespace kiln::internal
