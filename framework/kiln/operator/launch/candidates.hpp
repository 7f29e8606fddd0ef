#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "kiln/operator/launch/element_kernel.hpp"
#include "kiln/planner/planner.hpp"

namespace kiln::internal {

/// The schedules of some plans that all compute the same, for a planner to choose from.
class ElementCandidates : public Candidates {
 public:
  /// Makes a kernel and binds all that it needs. The kernel lives until the next call.
  using MakeKernel = std::function<ElementKernel&(const KernelPlan&, const Schedule&)>;

  /// The likeliest plan comes first, and `ports` are those of them all.
  ElementCandidates(const Planner& planner, std::vector<KernelPlan> plans, const Ports& ports, const Clock& clock,
                    MakeKernel make_kernel);

  std::size_t size() const override { return list_.size(); }
  std::vector<Source> sources(const Target& target) const override;
  bool stores_tangent(std::size_t candidate) const override {
    return list_[candidate].plan->tangent_binding.has_value();
  }
  Size points() const override { return plans_.front().points(); }
  Choice fastest() override;
  Size bytes_for_timing() const override;
  void make(const Choice& choice) override;

 private:
  struct Candidate {
    const KernelPlan* plan;
    Schedule schedule;
  };

  const Runtime& runtime() const { return plans_.front().domain->runtime(); }
  std::vector<Candidate> list_for(const Target& target) const;
  Choice time_each();

  const Planner& planner_;
  std::vector<KernelPlan> plans_;
  const Ports& ports_;
  Clock clock_;
  MakeKernel make_kernel_;
  std::vector<Candidate> list_;  ///< For this runtime's device.
};

}  // namespace kiln::internal
