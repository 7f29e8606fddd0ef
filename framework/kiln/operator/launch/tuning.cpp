#include "kiln/operator/launch/tuning.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <sstream>

#include "kiln/operator/codegen/kernel_source.hpp"

namespace kiln::internal {
namespace {

// With fewer points on a rank, compiling the other candidates would take longer than the best could save.
constexpr Size points_worth_tuning_on_gpu = 300'000, points_worth_tuning_on_cpu = 1'500'000;

struct Choice {
  std::size_t candidate = 0;
  int cells = 0;
  double seconds = std::numeric_limits<double>::infinity();
};

bool is_stored(const Candidate& candidate) { return candidate.plan.tangent_binding.has_value(); }

std::vector<Source> sources_of(const std::vector<Candidate>& candidates) {
  std::vector<Source> sources(candidates.size());
  std::ranges::transform(candidates, sources.begin(),
                         [](const Candidate& c) { return kernel_source(c.plan, c.schedule); });
  return sources;
}

void put_first(ElementKernel& kernel, int cells) {
  const auto found = std::ranges::find(kernel.blocks, cells, &BlockShape::cells);
  if (found != kernel.blocks.end()) std::iter_swap(kernel.blocks.begin(), found);
}

/// The least time of a launch on the interior items, which need no messages.
double seconds_of(ElementKernel& kernel, int launches) {
  const Domain& domain = *kernel.plan().domain;
  double least = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 2; ++round) {
    domain.runtime().device().synchronize();
    const Stopwatch watch;
    for (int i = 0; i < launches; ++i) kernel.launch(domain.interior());
    domain.runtime().device().synchronize();
    least = std::min(least, watch.seconds() / launches);
  }
  return least;
}

Choice time_blocks(ElementKernel& kernel, Size points) {
  const Runtime& runtime = kernel.plan().domain->runtime();
  // Short launches are timed in a batch, so that waiting for the device does not count.
  const int launches = runtime.device().is_gpu() ? static_cast<int>(std::clamp<Size>(40'000'000 / points, 1, 20)) : 1;
  Choice best;
  for (const BlockShape& block : std::vector(kernel.blocks)) {
    put_first(kernel, block.cells);
    const double seconds = seconds_of(kernel, launches);
    if (seconds < best.seconds) best = {0, block.cells, seconds};
  }
  best.seconds = runtime.communicator().max(best.seconds);
  return best;
}

const Space& active(const std::vector<FieldPlan>& fields) {
  return std::ranges::find_if(fields, [](const FieldPlan& field) { return field.port && !field.port->vector; })
      ->port->space;
}

template <class T>
Choice time_candidates(const std::vector<Candidate>& candidates, const Ports& ports, const Clock& clock,
                       const MakeKernel& make, Size points) {
  const KernelPlan& first = candidates.front().plan;
  const Runtime& runtime = first.domain->runtime();
  runtime.jit().compile(sources_of(candidates));
  const auto timed = runtime.time("tuning");
  BasicVector<T> x = active(first.sources).template vector<T>(), y = active(first.targets).template vector<T>();
  fill(x, 1);
  ports.connect(x, y);

  Choice best;
  bool has_room_for_tangent = true;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (is_stored(candidates[i]) && !has_room_for_tangent) continue;
    ElementKernel* kernel = nullptr;
    try {
      kernel = &make(candidates[i]);
    } catch (const Error& error) {
      if (!is_stored(candidates[i]) || std::ranges::all_of(candidates, is_stored)) throw;
      runtime.log().notice("{} will be recomputed in each apply, since it cannot be stored. {}", first.name,
                           error.what());
      has_room_for_tangent = false;
      continue;
    }
    kernel->prepare(clock);
    const Choice found = time_blocks(*kernel, points);
    if (found.seconds < best.seconds) best = {i, found.cells, found.seconds};
  }
  return best;
}

// For a CPU's run that stands in for a GPU's. It needs all that timing would: two vectors, and a stored tangent with
// its kernels. Its own speeds would say nothing, so the likeliest candidate wins.
void stand_in_for_timing(const std::vector<Candidate>& candidates, const MakeKernel& make) {
  const KernelPlan& first = candidates.front().plan;
  const Size values = active(first.sources).size() + active(first.targets).size();
  const auto room = first.domain->runtime().device().allocate(values * bytes_of(first.precision), "vectors for tuning");
  const auto stored = std::ranges::find_if(candidates, is_stored);
  if (stored != candidates.end() && stored != candidates.begin()) make(*stored);
  make(candidates.front());
}

}  // namespace

std::vector<Candidate> candidates_for(const std::vector<KernelPlan>& plans, const Target& target) {
  std::vector<Candidate> candidates;
  for (const KernelPlan& plan : plans) {
    for (const Schedule& schedule : propose_schedules(plan, target)) candidates.push_back({plan, schedule});
  }
  if (plans.front().domain->runtime().options().reproducible)
    candidates.erase(candidates.begin() + 1, candidates.end());
  // Candidates that share their arrays stand together.
  std::ranges::stable_partition(candidates,
                                [](const Candidate& c) { return c.schedule.scratch != kernel::Scratch::local; });
  return candidates;
}

void make_fastest(const std::vector<KernelPlan>& plans, const Ports& ports, const Clock& clock,
                  const MakeKernel& make) {
  const KernelPlan& first = plans.front();
  const Runtime& runtime = first.domain->runtime();
  const bool is_gpu = runtime.device().is_gpu();
  const std::vector<Candidate> candidates = candidates_for(plans, Target::of(runtime.device()));
  if (const std::string& architecture = runtime.options().also_compile_for; !architecture.empty()) {
    runtime.jit().precompile(sources_of(candidates_for(plans, Target::of(architecture))), architecture);
    if (!is_gpu) return stand_in_for_timing(candidates, make);
  }
  if (runtime.options().compile_for_scale > 1 && first.points_to_compile_for() >= points_worth_tuning_on_cpu) {
    runtime.jit().compile(sources_of(candidates));
  }
  const Size points = first.domain->global_items() * first.points_per_item() / runtime.communicator().size();
  if (is_gpu ? points < points_worth_tuning_on_gpu : points < points_worth_tuning_on_cpu || candidates.size() == 1) {
    make(candidates.front());
    return;
  }

  // The choice holds for sizes within a factor of four.
  std::string key = fmt::format("tuning {}", std::bit_width(static_cast<std::size_t>(points)) / 2);
  for (const Source& source : sources_of(candidates)) key += " " + runtime.jit().key(source);
  Choice choice;
  std::istringstream note(runtime.jit().recall(key).value_or(""));
  if (!(note >> choice.candidate >> choice.cells) || choice.candidate >= candidates.size()) {
    choice = with_type(first.precision,
                       [&]<class T>() { return time_candidates<T>(candidates, ports, clock, make, points); });
    runtime.jit().remember(key, fmt::format("{} {}", choice.candidate, choice.cells));
  }
  put_first(make(candidates[choice.candidate]), choice.cells);
}

}  // namespace kiln::internal
