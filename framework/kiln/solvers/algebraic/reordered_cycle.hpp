#pragma once

#include <memory>
#include <vector>

#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/multigrid/v_cycle.hpp"

namespace kiln::internal {

/// Runs a cycle whose vectors are in another order. `places` has for each of this rank's entries its place there, or -1
/// to leave it out. Everything here is collective.
class ReorderedCycle : public VCycle {
 public:
  /// The inner cycle's vectors have `size` entries on this rank.
  ReorderedCycle(const Runtime& runtime, const std::vector<Index>& places, Size size);
  /// Here they have all ranks' entries, so that every rank can run one cycle for the whole matrix.
  static std::shared_ptr<ReorderedCycle> gathering(const Runtime& runtime, const std::vector<Index>& places, Size size);

  void run(FloatVector& defect, FloatVector& x) override;

  Array<Index> places;
  /// [place]: the entry that goes there, or -1.
  Array<Index> sources;
  std::shared_ptr<VCycle> inner;

 private:
  void find_sources(const std::vector<Index>& of_all);
  const FloatVector& gather(const FloatVector& mine);

  Runtime runtime_;
  std::vector<int> counts_, offsets_;  ///< [rank], or empty if nothing is gathered.
  FloatVector gathered_, defect_, x_;
};

/// [entry]: the global id of each of a space's unknowns.
std::vector<Index> global_places(const Space& space);

/// Sets the places of a Jacobian's fixed unknowns to -1.
std::vector<Index> without_fixed(std::vector<Index> places, const Jacobian& jacobian);

}  // namespace kiln::internal
