#include "kiln/operator/terms/linear_term.hpp"

#include <algorithm>
#include <utility>

#include "kiln/operator/launch/candidates.hpp"
#include "kiln/operator/terms/linear_plans.hpp"
#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/space/item_geometry.hpp"

namespace kiln::internal {
namespace {

bool is_scalar_at_map_nodes(const KernelPlan& plan) {
  if (!plan.has_nodal_geometry() || !plan.is_product() || plan.targets.front().port->space.components() > 1)
    return false;
  return plan.quadrature.points == Quadrature::lobatto(plan.domain->mesh()->geometry_degree() + 1).points;
}

}  // namespace

LinearTerm::Inputs LinearTerm::inputs() const {
  Inputs now{.shift = of_->clock.shift, .versions = {term().function.context().version()}};
  const kernel::Promises& promises = term().function.promises();
  if (promises.varies_in_time || promises.state_size > 0) now.time = of_->clock.time;
  if (!term().is_linear()) now.versions.push_back(at_.state->vector->version());
  if (!term().function.promises().is_linear) now.versions.push_back(of_->histories);
  for (const Field& input : term().inputs) {
    if (input.vector && !(term().is_linear() && term().is_history(input)))
      now.versions.push_back(input.vector->version());
    if (input.points) now.versions.push_back(input.points->storage(*term().domain).version());
  }
  return now;
}

TangentBuilder& LinearTerm::builder() { return builder_ ? *builder_ : builder_.emplace(at_); }

void LinearTerm::note(TangentSurvey survey) {
  surveyed_for_ = inputs();
  if (versioned_for_ != surveyed_for_) {
    const Communicator& ranks = term().function.runtime().communicator();
    if (!survey.fingerprint || ranks.any(survey.fingerprint != survey_.fingerprint)) ++version_;
    versioned_for_ = surveyed_for_;
  }
  survey_ = std::move(survey);
}

Size LinearTerm::version() {
  if (term().is_linear()) {
    pattern();
  } else if (Inputs now = inputs(); versioned_for_ != now) {
    versioned_for_ = std::move(now);
    ++version_;
  }
  return version_;
}

const TangentPattern& LinearTerm::pattern() {
  if (!is_surveyed()) note(builder().survey(of_->clock));
  return survey_.pattern;
}

bool LinearTerm::fill(const StoredTangent& tangent) {
  note(builder().fill(tangent, of_->clock));
  return survey_.pattern == tangent.pattern;
}

StoredTangent LinearTerm::store(Precision precision, int interleave) {
  if (const std::optional<StoredTangent> spare = std::exchange(spare_, {});
      spare && spare->precision == precision && spare->interleave == interleave) {
    return *spare;
  }
  // The last pattern, or that of a few items, seldom fails, so trying it saves a survey.
  const TangentPattern likely = surveyed_for_ ? survey_.pattern : builder().guess_pattern(of_->clock);
  StoredTangent tangent = StoredTangent::allocate(builder().plan(), likely, precision, interleave);
  if (fill(tangent)) return tangent;
  tangent.values.reset();
  tangent = StoredTangent::allocate(builder().plan(), survey_.pattern, precision, interleave);
  fill(tangent);
  return tangent;
}

StoredTangent LinearTerm::tangent() {
  const int interleave = Target::of(term().function.runtime().device()).lanes;
  Product& full = products_[static_cast<int>(Precision::full)];
  if (full.tangent && full.tangent->interleave == interleave && refresh(full)) return *full.tangent;
  StoredTangent stored = store(Precision::full, interleave);
  if (std::exchange(leaves_spare_, false)) spare_ = stored;
  return stored;
}

bool LinearTerm::refresh(Product& product) {
  if (product.state) product.state->refresh();
  // A kernel that recomputes the tangent reads the other inputs itself.
  if (product.kernel && !product.tangent) return true;
  if (product.version == version_ && is_surveyed()) return true;
  if (!product.kernel || !fill(*product.tangent)) {
    product = {};
    return false;
  }
  product.version = version_;
  return true;
}

ElementKernel* LinearTerm::kernel(Precision precision, Ports& ports) {
  Product& product = products_[static_cast<int>(precision)];
  if (!refresh(product)) {
    choose(product, precision, ports);
    product.version = version_;
  }
  return product.kernel ? &*product.kernel : nullptr;
}

// That is three coupled components with their gradients on straight hexahedra, as in a rubber. Their tangent is large,
// and u and x together are too much for a thread's registers. A law with a history would take too long to unroll.
bool LinearTerm::suits_kept_state(const KernelPlan& recomputing) const {
  const auto is_vector = [](const FieldPlan& field) { return field.components == 3 && field.has_gradient; };
  const bool has_u_and_x = recomputing.sources.size() == 2 && std::ranges::all_of(recomputing.sources, is_vector);
  const bool is_on_hexahedra = term().domain->item_kind() == CellKind::hexahedron;
  return way_ == Tangent::automatic && !term().is_linear() && !recomputing.is_light && has_u_and_x && is_on_hexahedra &&
         !recomputing.has_nodal_geometry() && recomputing.data.empty();
}

// The likeliest first, and none if the tangent is zero everywhere.
std::vector<KernelPlan> LinearTerm::plans(const Planner& planner, Tangent way, Precision precision,
                                          const TangentPattern& pattern, Ports& ports) const {
  if (insists_on_kept_state_) return {kept_state_plan(at_, ports, precision)};
  const kernel::Promises& promises = term().function.promises();
  std::vector<int> copy_counts{1};
  if (const int components = term().input_space()->components(); term().is_separable() && components > 1) {
    copy_counts = {components, 1};
    // Without gradients all components fit a thread's registers.
    if (!promises.uses_gradients) std::ranges::reverse(copy_counts);
  }
  if (way != Tangent::recomputed && pattern.numbers == 0) return {};
  std::vector<KernelPlan> stored, recomputing;
  for (const int copies : copy_counts) {
    if (way != Tangent::stored) recomputing.push_back(recomputing_plan(at_, ports, precision, copies));
    if (way != Tangent::recomputed) stored.push_back(stored_plan(term(), pattern, ports, precision, copies));
  }
  if (way != Tangent::automatic) return way == Tangent::stored ? stored : recomputing;

  // A straight simplex has one map for all its points, which is less to read than any tangent.
  const bool is_affine = recomputing.front().has_affine_geometry() && term().is_linear();
  TangentOrder order = planner.order({.numbers = pattern.numbers,
                                      .is_curved = recomputing.front().has_nodal_geometry(),
                                      .is_linear = term().is_linear(),
                                      .has_3d_gradients = promises.uses_gradients && term().domain->dimension() == 3,
                                      .is_at_map_nodes = is_scalar_at_map_nodes(recomputing.front())});
  if (is_affine && order == TangentOrder::stored_first) order = TangentOrder::recomputed_first;
  if (order == TangentOrder::stored_only) return stored;
  // A curved element's coordinates would be rounded before they are subtracted.
  const bool rounds_nodes = precision == Precision::single && recomputing.front().has_nodal_geometry();
  if (rounds_nodes && !has_nodes_apart_in_single(*term().domain)) return stored;
  if (order == TangentOrder::recomputed_only) return recomputing;
  if (suits_kept_state(recomputing.front())) recomputing.push_back(kept_state_plan(at_, ports, precision));
  recomputing.insert(order == TangentOrder::stored_first ? recomputing.begin() : recomputing.end(), stored.begin(),
                     stored.end());
  return recomputing;
}

std::vector<Source> LinearTerm::kernel_sources(Precision precision,
                                               const std::optional<TangentPattern>& pattern) const {
  const Runtime& runtime = term().function.runtime();
  const auto planner = Planner::of(runtime);
  Ports ports(precision);
  std::vector<KernelPlan> possible =
      plans(*planner, pattern ? way_ : Tangent::recomputed, precision, pattern.value_or(TangentPattern{}), ports);
  // On a curved mesh the pattern decides whether recomputing is tried at all.
  if (possible.empty() || (!pattern && possible.front().has_nodal_geometry())) return {};
  if (!pattern && suits_kept_state(possible.front())) possible.push_back(kept_state_plan(at_, ports, precision));
  const bool may_keep_state = planner->compares_kernels() && std::ranges::any_of(possible, &KernelPlan::keeps_state);
  const ElementCandidates candidates(*planner, std::move(possible), ports, of_->clock, {});
  std::vector<Source> sources = candidates.sources(Target::of(runtime.device()));
  if (may_keep_state) sources.push_back(KeptState::source(at_, Target::of(runtime.device())));
  if (!planner->times(candidates)) sources.resize(pattern ? 1 : 0);
  return sources;
}

void LinearTerm::give_numbers(Product& product, ElementKernel& kernel) {
  const KernelPlan& plan = kernel.plan();
  const int interleave = kernel.schedule().interleave();
  if (plan.keeps_state) {
    if (!product.state) product.state.emplace(at_, plan, interleave);
    product.state->bind_to(kernel);
  } else if (plan.tangent_binding) {
    if (!product.tangent) product.tangent = store(plan.precision, interleave);
    product.tangent->bind_to(kernel, *plan.tangent_binding);
  }
}

void LinearTerm::choose(Product& product, Precision precision, Ports& ports) {
  const auto planner = Planner::of(term().function.runtime());
  const TangentPattern needed = way_ == Tangent::recomputed ? TangentPattern{} : pattern();
  std::vector<KernelPlan> possible = plans(*planner, way_, precision, needed, ports);
  if (possible.empty()) return;
  if (std::ranges::any_of(possible, &KernelPlan::keeps_state))
    planner->announce([&](const Target& target) { return std::vector{KeptState::source(at_, target)}; });
  const auto make = [&](const KernelPlan& plan, const Schedule& schedule) -> ElementKernel& {
    const bool reads_tangent = plan.tangent_binding && !plan.keeps_state;
    if (product.tangent && (!reads_tangent || product.tangent->interleave != schedule.interleave()))
      product.tangent.reset();
    if (product.state && (!plan.keeps_state || product.state->interleave() != schedule.interleave()))
      product.state.reset();
    // The new kernel is made before the old one goes, so that they share their arrays.
    ElementKernel kernel(plan, schedule);
    give_numbers(product, kernel);
    return product.kernel.emplace(std::move(kernel));
  };
  ElementCandidates candidates(*planner, std::move(possible), ports, of_->clock, make);
  try {
    planner->choose(candidates);
  } catch (...) {
    // A kernel may be left without its tangent.
    product = {};
    throw;
  }
}

TangentReuse::TangentReuse(std::vector<LinearTerm*> terms) : terms_(std::move(terms)) {
  for (LinearTerm* term : terms_) term->leaves_spare_ = true;
}

TangentReuse::~TangentReuse() {
  for (LinearTerm* term : terms_) {
    term->leaves_spare_ = false;
    term->spare_.reset();
  }
}

}  // namespace kiln::internal
