#pragma once

#include <optional>

#include "kiln/operator/terms/tangent.hpp"

namespace kiln::internal {

/// The values and gradients of u at a nonlinear term's points, for a kept_state_plan. Everything here is collective.
class KeptState {
 public:
  KeptState(const Linearization& at, const KernelPlan& reader, int interleave);

  /// What that compiles.
  static Source source(const Linearization& at, const Target& target);

  int interleave() const { return numbers_.interleave; }
  void bind_to(ElementKernel& reader) const { numbers_.bind_to(reader, reader.plan().tangent_binding.value()); }
  /// Does nothing unless u has changed. The numbers stay in the same memory.
  void refresh();

 private:
  std::shared_ptr<const Vector> u_;
  std::optional<Size> version_;
  ElementKernel keeper_;
  StoredTangent numbers_;
};

}  // namespace kiln::internal
