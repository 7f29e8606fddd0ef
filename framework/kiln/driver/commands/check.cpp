// Kernels do not depend on a mesh's size, and memory is linear in it. So a deck is checked by trials on smaller meshes.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/deck_options.hpp"
#include "kiln/driver/run/mesh_from_deck.hpp"
#include "kiln/driver/study/resize.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/folder_claim.hpp"
#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {
namespace {

struct CheckArguments : DeckOptions {
  std::string deck, architecture;
  int ranks = 0;
};

// Just enough to use every kernel and array. Newton's method must get far, because a tangent can lose zeros and
// symmetry in later iterations, and then needs other kernels.
constexpr WorkLimits least_work{.last_step = 1,
                                .repeats = 1,
                                .linear_tolerance = 0.01,
                                .tightest_newton_tolerance = 1e-6,
                                .allows_fewer_iterations = false,
                                .writes_results = false};

struct ProblemSize {
  ProblemSize(const EntityCounts& counts, int degree)
      : dimension(counts.dimension), elements(counts.elements()), nodes(counts.nodes(degree)) {}

  /// The nodes that one of several ranks knows, over those that it owns, if its share is a cube.
  double with_ghosts(int ranks) const { return std::pow(1 + std::pow(nodes / ranks, -1.0 / dimension), dimension); }

  int dimension;
  double elements, nodes;
};

EntityCounts counts_of_box(const Deck& deck) {
  return EntityCounts::of(box_from_deck(deck)).refined(refinements(deck));
}

struct Trial {
  Deck deck;
  ProblemSize size;
};

struct TrialPlan {
  ProblemSize whole;
  std::vector<Trial> trials;  // One, or a smaller and a larger.
};

double most_trial_elements(int dimension, int degree) { return std::max(512.0, 2e5 / std::pow(degree, dimension)); }

TrialPlan plan_trials(const Deck& deck, const Runtime& runtime) {
  const int degree = static_cast<int>(deck["degree"].integer(1, Space::max_degree));
  if (deck["mesh"]["box"]) {
    const EntityCounts of_box = counts_of_box(deck);
    const ProblemSize whole(of_box, degree);
    const double most = most_trial_elements(of_box.dimension, degree);
    if (whole.elements <= most) return {whole, {{deck, whole}}};
    const std::vector<double> counts = box_counts(deck);
    const double per_cube = whole.elements / std::reduce(counts.begin(), counts.end(), 1.0, std::multiplies{});
    const Deck small = with_box_of(deck, most / per_cube / 4), large = with_box_of(deck, most / per_cube);
    return {whole, {{small, {counts_of_box(small), degree}}, {large, {counts_of_box(large), degree}}}};
  }
  int times = refinements(deck);
  const Mesh mesh = mesh_from_deck(runtime, deck.with("mesh.refine=0"), degree);
  const EntityCounts counts = EntityCounts::of(mesh);
  const auto trial = [&](int refine) {
    return Trial{deck.with(fmt::format("mesh.refine={}", refine)), {counts.refined(refine), degree}};
  };
  TrialPlan plan{trial(times).size};
  while (times > 0 && trial(times).size.elements > most_trial_elements(mesh.dimension(), degree)) --times;
  if (times == 0 || times == refinements(deck)) return {plan.whole, {trial(times)}};
  return {plan.whole, {trial(times - 1), trial(times)}};
}

// The line through two trials, or through the origin and one.
double bytes_for(double elements, const std::vector<Summary>& trials) {
  const auto share = [](const Summary& trial) { return static_cast<double>(trial.elements) / trial.ranks; };
  const Summary &small = trials.front(), &large = trials.back();
  const auto bytes = static_cast<double>(large.peak_bytes);
  if (elements <= share(large) || small.elements == large.elements) return bytes * elements / share(large);
  return bytes + (large.peak_bytes - small.peak_bytes) * (elements - share(large)) / (share(large) - share(small));
}

int check(const std::vector<App>& apps, const CheckArguments& arguments, const Communicator& ranks) {
  if (arguments.ranks < 0) throw InputError("--ranks: expected a number above 0.");
  const Deck deck = arguments.read(ranks, arguments.deck);
  check_keys(apps, deck);
  RunOptions options = arguments.run_options(ranks, false);
  const std::filesystem::path output = options.output;
  std::optional<FolderClaim> claim;
  if (!output.empty()) claim.emplace(ranks, output, options.runtime.log);
  if (!arguments.architecture.empty()) options.runtime.backend = Backend::cpu;
  const Runtime here({.backend = options.runtime.backend, .communicator = ranks.handle(), .log = Log()});
  const std::string target = arguments.architecture.empty() ? here.device().architecture() : arguments.architecture;
  if (!target.empty()) GpuLimits::of(target);
  const TrialPlan plan = plan_trials(deck, here);

  const TemporaryFolder scratch;
  options.output = scratch.path();
  options.limits = least_work;
  options.runtime.backend = Backend::cpu;
  options.runtime.also_compile_for = target;
  const Log log = terminal_of(ranks);
  std::vector<Summary> trials;
  Size compiled = 0;
  for (const Trial& trial : plan.trials) {
    log.progress("Trying {} on {} elements", arguments.deck, format_count(std::llround(trial.size.elements)));
    if (target.empty()) options.runtime.compile_for_scale = plan.whole.elements / trial.size.elements;
    compiled += trials.emplace_back(run_deck(apps, trial.deck, options)).jit.compiled;
    options.runtime.log = Log();
  }

  const int count = arguments.ranks > 0 ? arguments.ranks : ranks.size();
  const double dofs = plan.whole.nodes * (trials.back().dofs / plan.trials.back().size.nodes);
  // A trial on one rank has no ghosts. They cost about as much as own nodes, in halos and in multigrid's matrices.
  const double bytes = bytes_for(std::ceil(plan.whole.elements / count), trials) *
                       (ranks.size() == 1 && count > 1 ? plan.whole.with_ghosts(count) : 1);
  if (std::max(dofs, bytes) > 0x1p62) deck["mesh"].fail("with {:.3g} unknowns, this mesh is past all limits.", dofs);
  if (plan.whole.nodes / count > 0x1p31)
    deck["mesh"].fail("a rank holds at most 2^31 nodes, so {:.3g} need more --ranks.", plan.whole.nodes);
  const auto counted = [](double number) { return format_count(std::llround(number)); };
  log.progress("The deck is valid.");
  log.progress("  kernels   {} compiled now for {}; the cache is {}", compiled,
               target.empty() ? "this CPU" : target + " and this CPU", here.jit().cache_folder());
  log.progress("  problem   {} elements and {} unknowns", counted(plan.whole.elements), counted(dofs));
  log.progress("  per rank  about {} unknowns and {} of device memory, on {} rank{}", counted(dofs / count),
               format_bytes(std::llround(bytes)), count, count == 1 ? "" : "s");
  if (output.empty()) return 0;
  prepare_folder(ranks, output);
  const nlohmann::ordered_json forecast{{"format", 1},
                                        {"ranks", count},
                                        {"elements", std::llrint(plan.whole.elements)},
                                        {"dofs", std::llrint(dofs)},
                                        {"peak_device_bytes", std::llrint(bytes)},
                                        {"jit", {{"compiled", compiled}}}};
  write_file(ranks, output / "forecast.json", forecast.dump() + "\n");
  return 0;
}

}  // namespace

Command check_command(const std::vector<App>& apps) {
  const auto arguments = std::make_shared<CheckArguments>();
  return {"check", "Validates a deck, compiles its kernels into the cache, and forecasts its size",
          arguments->after({{"DECK", &arguments->deck, "A YAML or JSON deck", true},
                            {"--arch", &arguments->architecture, "A GPU to compile for, such as sm_90; none is needed"},
                            {"--ranks", &arguments->ranks, "The ranks to forecast for; by default, those launched"}}),
          [arguments, &apps](const Communicator& ranks) { return check(apps, *arguments, ranks); }};
}

}  // namespace kiln::internal
