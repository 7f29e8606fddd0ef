// Chooses among the ways to compile and launch one kernel, by timing them once for each kind of card.
#pragma once

#include <functional>
#include <vector>

#include "kiln/operator/launch/element_kernel.hpp"

namespace kiln::internal {

struct Candidate {
  KernelPlan plan;
  Schedule schedule;
};

/// Every schedule of every plan, the likeliest first.
std::vector<Candidate> candidates_for(const std::vector<KernelPlan>& plans, const Target& target);

/// Makes a candidate's kernel and binds all that it needs. The kernel lives until the next call.
using MakeKernel = std::function<ElementKernel&(const Candidate&)>;

/// Calls `make` last for the fastest candidate, and puts its fastest block first. A small problem takes the first
/// candidate untimed; so does reproducible mode, where only the block may vary. `ports` are those of the plans.
/// Collective.
void make_fastest(const std::vector<KernelPlan>& plans, const Ports& ports, const Clock& clock, const MakeKernel& make);

}  // namespace kiln::internal
