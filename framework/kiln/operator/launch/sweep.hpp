// The one way in which kernels run over a domain: Pᵀ Gᵀ kernel G P, with the halo's messages hidden behind work.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kiln/operator/launch/port.hpp"
#include "kiln/space/ordered_sum.hpp"

namespace kiln::internal {

/// The time, the factor of u in its rate, and the time since the state at points was committed.
struct Clock {
  double time = 0, shift = 0, step = 0;
};

/// How a kernel's results reach a vector: added through the nodes' indices, or in reproducible mode stored item by item
/// (direct access) for an OrderedSum to add.
kernel::Access summing_access(const Runtime& runtime);

/// How the items of one kernel reach the vector at a port: the element restriction G, or for results its transpose.
class ElementRestriction {
 public:
  /// Collective.
  ElementRestriction(Domain& domain, std::shared_ptr<Port> port, kernel::Access access, Halo::Direction direction,
                     int interleave);

  /// For a launch on these items, which all need the halo or all do not.
  kernel::Binding binding(Domain::Segment items) const;

  Port& port() const { return *port_; }
  Halo::Direction direction() const { return direction_; }
  /// Only results with direct access have one.
  std::optional<OrderedSum>& ordered_sum() { return ordered_sum_; }

 private:
  std::shared_ptr<Port> port_;
  kernel::Access access_;
  Halo::Direction direction_;
  Index first_halo_item_;
  std::shared_ptr<const Index> indices_, indices_with_ghosts_;
  std::optional<OrderedSum> ordered_sum_;
};

/// A kernel that reads vectors at the nodes of a domain's items, and adds to others.
class DomainKernel {
 public:
  virtual ~DomainKernel() = default;

  virtual const Domain& domain() const = 0;
  virtual std::span<ElementRestriction> restrictions() = 0;
  /// All that may compile, allocate or copy. Collective.
  virtual void prepare(const Clock& clock) = 0;
  /// Only queues the kernel, on at least one item. The items all need the halo, or all do not.
  virtual void launch(Domain::Segment items) = 0;
};

/// Runs the kernels over their domains, adding to their targets. Interior items run while the halo travels. On a GPU
/// they also run beside the items that need the halo, so one kernel's launches must not share scratch. Collective.
void sweep(std::span<DomainKernel* const> kernels, const Clock& clock = {});

inline void sweep(DomainKernel& kernel, const Clock& clock = {}) { sweep(std::array{&kernel}, clock); }

}  // namespace kiln::internal
