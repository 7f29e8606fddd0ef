#include "kiln/operator/launch/candidates.hpp"

#include <algorithm>
#include <limits>

#include "kiln/operator/codegen/kernel_source.hpp"

namespace kiln::internal {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

void put_first(ElementKernel& kernel, int cells) {
  const auto found = std::ranges::find(kernel.blocks, cells, &BlockShape::cells);
  if (found != kernel.blocks.end()) std::iter_swap(kernel.blocks.begin(), found);
}

/// The least time of a launch on the interior items, which need no messages.
double seconds_of(ElementKernel& kernel, int launches) {
  const Domain& domain = kernel.domain();
  if (domain.interior().count == 0) return 0;
  double least = never;
  for (int round = 0; round < 2; ++round) {
    domain.runtime().device().synchronize();
    const Stopwatch watch;
    for (int i = 0; i < launches; ++i) {
      // Some blocks that add well are too small to clear in time.
      if (kernel.clears()) kernel.clear_result();
      kernel.launch(domain.interior());
    }
    domain.runtime().device().synchronize();
    least = std::min(least, watch.seconds() / launches);
  }
  return least;
}

struct TimedBlock {
  int cells = 0;
  double seconds = never;  ///< On the slowest rank.
};

TimedBlock fastest_block(ElementKernel& kernel) {
  const Runtime& runtime = kernel.domain().runtime();
  // A GPU's short launches are timed in a batch, so that waiting for the device does not count.
  constexpr Size points_in_batch = 40'000'000, most_launches = 20;
  const Size points = kernel.plan().points() / runtime.communicator().size();
  const Size launches = runtime.device().is_gpu() ? std::clamp<Size>(points_in_batch / points, 1, most_launches) : 1;
  TimedBlock best;
  for (const BlockShape& block : std::vector(kernel.blocks)) {
    put_first(kernel, block.cells);
    const double seconds = seconds_of(kernel, static_cast<int>(launches));
    if (seconds < best.seconds) best = {block.cells, seconds};
  }
  best.seconds = runtime.communicator().max(best.seconds);
  return best;
}

const Space& active_space(const std::vector<FieldPlan>& fields) {
  return std::ranges::find_if(fields, [](const FieldPlan& field) { return field.port && !field.port->vector; })
      ->port->vector_space();
}

}  // namespace

ElementCandidates::ElementCandidates(const Planner& planner, std::vector<KernelPlan> plans, const Ports& ports,
                                     const Clock& clock, MakeKernel make_kernel)
    : planner_(planner),
      plans_(std::move(plans)),
      ports_(ports),
      clock_(clock),
      make_kernel_(std::move(make_kernel)),
      list_(list_for(Target::of(runtime().device()))) {}

std::vector<ElementCandidates::Candidate> ElementCandidates::list_for(const Target& target) const {
  if (!planner_.compares_kernels()) return {{&plans_.front(), likeliest_schedule(plans_.front(), target)}};
  std::vector<Candidate> list;
  for (const KernelPlan& plan : plans_) {
    for (const Schedule& schedule : propose_schedules(plan, target)) list.push_back({&plan, schedule});
  }
  // Candidates that share their arrays stand together.
  const int likeliest = list.front().schedule.interleave();
  std::ranges::stable_partition(list, [&](const Candidate& c) { return c.schedule.interleave() == likeliest; });
  return list;
}

std::vector<Source> ElementCandidates::sources(const Target& target) const {
  std::vector<Source> sources;
  for (const auto& [plan, schedule] : list_for(target)) sources.push_back(kernel_source(*plan, schedule));
  return sources;
}

Size ElementCandidates::bytes_for_timing() const {
  const KernelPlan& plan = plans_.front();
  return (active_space(plan.sources).size() + active_space(plan.targets).size()) * bytes_of(plan.precision);
}

void ElementCandidates::make(const Choice& choice) {
  const auto& [plan, schedule] = list_[choice.candidate];
  put_first(make_kernel_(*plan, schedule), choice.cells);
}

Candidates::Choice ElementCandidates::fastest() {
  runtime().jit().compile(sources(Target::of(runtime().device())));
  const auto timed = runtime().time("tuning");
  const KernelPlan& plan = plans_.front();
  return with_type(plan.precision, [&]<class T>() {
    BasicVector<T> x = active_space(plan.sources).vector<T>(), y = active_space(plan.targets).vector<T>();
    fill(x, 1);
    ports_.connect(x, y);
    return time_each();
  });
}

Candidates::Choice ElementCandidates::time_each() {
  const bool can_recompute = std::ranges::any_of(list_, [](const Candidate& c) { return !c.plan->tangent_binding; });
  bool has_memory_for_tangent = true;
  Choice best;
  double least = never;
  for (std::size_t i = 0; i < size(); ++i) {
    if (stores_tangent(i) && !has_memory_for_tangent) continue;
    ElementKernel* kernel = nullptr;
    try {
      kernel = &make_kernel_(*list_[i].plan, list_[i].schedule);
    } catch (const Error& error) {
      if (!stores_tangent(i) || !can_recompute) throw;
      runtime().log().notice("{} will be recomputed in each apply, since it cannot be stored. {}", plans_.front().name,
                             error.what());
      has_memory_for_tangent = false;
      continue;
    }
    kernel->prepare(clock_);
    const auto [cells, seconds] = fastest_block(*kernel);
    if (seconds >= least) continue;
    best = {i, cells};
    least = seconds;
  }
  return best;
}

}  // namespace kiln::internal
