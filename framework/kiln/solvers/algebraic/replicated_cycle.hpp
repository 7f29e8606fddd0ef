#pragma once

#include <memory>
#include <vector>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

/// Gathers the defect in the order of global ids, so that every rank can run one cycle for the whole matrix. Everything
/// here is collective.
class ReplicatedCycle : public VCycle {
 public:
  explicit ReplicatedCycle(const Jacobian& jacobian);

  void run(FloatVector& defect, FloatVector& x) override;
  bool only_queues() const override;

  /// Gathers any other values in that order, with zeros at fixed unknowns.
  std::vector<double> gathered(const std::vector<double>& mine) const;

  /// [global id]: the place among all ranks' entries, taken rank after rank. Negative for a fixed unknown.
  Array<Index> sources;
  /// [entry of this rank]: the global id. Negative for a fixed unknown.
  Array<Index> ids;
  std::shared_ptr<VCycle> whole;

 private:
  const FloatVector& gather(const FloatVector& mine);

  Runtime runtime_;
  std::vector<int> counts_, offsets_;
  FloatVector gathered_, defect_, x_;
};

}  // namespace kiln::internal
