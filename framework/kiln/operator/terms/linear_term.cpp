#include "kiln/operator/terms/linear_term.hpp"

#include <algorithm>

#include "kiln/operator/launch/tuning.hpp"
#include "kiln/operator/terms/linear_plans.hpp"

namespace kiln::internal {
namespace {

// A tangent with more numbers than this, as in elasticity, takes longer to read than to work out on straight elements.
constexpr int most_numbers_worth_storing = 20;

// What a forecast assumes of a GPU's timing on straight elements. For a nonlinear term, which must read u to be
// recomputed, that can end either way, so it assumes the way that takes more memory.
bool gpu_may_store(const Term& term, bool is_small) {
  const bool has_3d_gradients = term.function.promises().uses_gradients && term.domain->dimension() == 3;
  return !term.is_linear() || (is_small && !has_3d_gradients);
}

}  // namespace

TangentBuilder& LinearTerm::builder() { return builder_ ? *builder_ : builder_.emplace(at_); }

const TangentPattern& LinearTerm::pattern(const Moment& now) {
  if (pattern_version_ != now.version) pattern_ = builder().survey(now.clock);
  pattern_version_ = now.version;
  return pattern_;
}

bool LinearTerm::fill(const StoredTangent& tangent, const Moment& now) {
  pattern_ = builder().fill(tangent, now.clock);
  pattern_version_ = now.version;
  return pattern_ == tangent.pattern;
}

StoredTangent LinearTerm::store(Precision precision, int interleave, const Moment& now) {
  // The last pattern seldom fails, so trying it saves a survey.
  StoredTangent tangent = builder().allocate(pattern_version_ ? pattern_ : pattern(now), precision, interleave);
  if (fill(tangent, now)) return tangent;
  tangent.values.reset();
  tangent = builder().allocate(pattern_, precision, interleave);
  fill(tangent, now);
  return tangent;
}

StoredTangent LinearTerm::tangent(const Moment& now) {
  const int interleave = Target::of(term().function.runtime().device()).lanes;
  Applier& full = appliers_[static_cast<int>(Precision::full)];
  if (full.tangent && full.tangent->interleave == interleave && refresh(full, now)) return *full.tangent;
  return store(Precision::full, interleave, now);
}

bool LinearTerm::refresh(Applier& applier, const Moment& now) {
  if (applier.version == now.version) return true;
  if (!applier.kernel || (applier.tangent && !fill(*applier.tangent, now))) {
    applier = {};
    return false;
  }
  applier.version = now.version;
  return true;
}

ElementKernel* LinearTerm::kernel(Precision precision, Ports& ports, const Moment& now) {
  Applier& applier = appliers_[static_cast<int>(precision)];
  if (!refresh(applier, now)) {
    choose(applier, precision, ports, now);
    applier.version = now.version;
  }
  return applier.kernel ? &*applier.kernel : nullptr;
}

void LinearTerm::choose(Applier& applier, Precision precision, Ports& ports, const Moment& now) {
  std::vector<int> copy_counts{1};
  if (const int components = term().input_space()->components(); term().is_separable() && components > 1) {
    copy_counts = {components, 1};
    // Without gradients all components fit a thread's registers.
    if (!term().function.promises().uses_gradients) std::ranges::reverse(copy_counts);
  }
  std::vector<KernelPlan> stored, plans;
  for (const int copies : copy_counts) {
    if (way_ != Tangent::stored) plans.push_back(recomputing_plan(at_, ports, precision, copies));
    if (way_ == Tangent::recomputed) continue;
    if (pattern(now).numbers == 0) return;
    stored.push_back(stored_plan(term(), pattern_, ports, precision, copies));
  }
  // Curved geometry costs more to work out than a small tangent does to read.
  const bool is_curved = !plans.empty() && plans.front().has_curved_geometry();
  const bool is_small = pattern_.numbers <= most_numbers_worth_storing;
  if (is_curved && is_small && !stored.empty()) plans.clear();
  const RuntimeOptions& options = term().function.runtime().options();
  // Reproducible mode may not time them, and on straight elements recomputing nearly always wins.
  if (options.reproducible && !is_curved && !plans.empty()) stored.clear();
  const bool stands_in_for_gpu = !options.also_compile_for.empty();
  const bool is_stored_first = is_curved || (stands_in_for_gpu ? gpu_may_store(term(), is_small) : is_small);
  plans.insert(is_stored_first ? plans.begin() : plans.end(), stored.begin(), stored.end());

  make_fastest(plans, ports, now.clock, [&](const Candidate& candidate) -> ElementKernel& {
    const std::optional<int>& binding = candidate.plan.tangent_binding;
    const int interleave = candidate.schedule.interleave();
    if (applier.tangent && (!binding || applier.tangent->interleave != interleave)) applier.tangent.reset();
    // The new kernel is made before the old one goes, so that they share their arrays.
    ElementKernel kernel(candidate.plan, candidate.schedule);
    if (binding && !applier.tangent) applier.tangent = store(precision, interleave, now);
    if (binding) kernel.binding(*binding) = applier.tangent->binding();
    return applier.kernel.emplace(std::move(kernel));
  });
}

}  // namespace kiln::internal
