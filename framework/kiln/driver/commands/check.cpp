// Kernels do not depend on a mesh's size, and memory is linear in it. So a deck is checked by trials on smaller meshes.
#include <algorithm>
#include <cmath>
#include <memory>

#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/deck_options.hpp"
#include "kiln/driver/mesh_from_deck.hpp"
#include "kiln/driver/study/resize.hpp"
#include "kiln/io/files.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "kiln/space/space.hpp"

namespace kiln::apps {
namespace {

struct Arguments : DeckOptions {
  std::string deck, architecture;
  int ranks = 0;
};

struct Extent {
  int dimension = 0;
  double elements = 1, nodes = 1;
};

Extent box_extent(const Deck& deck, int degree) {
  const std::vector<double> counts = box_counts(deck);
  Extent extent{static_cast<int>(counts.size())};
  for (int d = 0; d < extent.dimension; ++d) {
    extent.elements *= counts[d];
    extent.nodes *= counts[d] * degree + (box_from_deck(deck).periodic[d] ? 0 : 1);
  }
  return extent;
}

// Of the mesh after so many refinements, which are not carried out. Collective.
Extent refined_extent(const Mesh& mesh, int times, int degree) {
  const int dimension = mesh.dimension();
  double nodes = 0;
  for (int entity = 0; entity < internal::entity_count(dimension); ++entity) {
    Size owned = 0;
    for (Index e = 0; e < mesh.elements(); ++e) owned += mesh.owned_entities(e) >> entity & 1;
    nodes += owned * std::pow(std::ldexp(degree, times) - 1, internal::axes_of(entity).size());
  }
  return {dimension, std::ldexp(mesh.global_elements(), dimension * times), mesh.communicator().sum(nodes)};
}

struct Trial {
  Deck deck;
  Extent extent;
};

struct Plan {
  Extent whole;
  std::vector<Trial> trials;  // One, or a smaller and a larger.
};

double most_trial_elements(int dimension, int degree) { return std::max(512.0, 2e5 / std::pow(degree, dimension)); }

Plan plan_for(const Deck& deck, const Runtime& runtime) {
  const int degree = static_cast<int>(deck["degree"].integer(1, Space::max_degree));
  if (deck["mesh"]["box"]) {
    const Extent whole = box_extent(deck, degree);
    const double most = most_trial_elements(whole.dimension, degree);
    if (whole.elements <= most) return {whole, {{deck, whole}}};
    const Deck small = with_box_of(deck, most / 4), large = with_box_of(deck, most);
    return {whole, {{small, box_extent(small, degree)}, {large, box_extent(large, degree)}}};
  }
  int times = refinements(deck);
  const Mesh mesh = mesh_from_deck(runtime, deck.with("mesh.refine=0"), degree);
  const auto trial = [&](int refine) {
    return Trial{deck.with(fmt::format("mesh.refine={}", refine)), refined_extent(mesh, refine, degree)};
  };
  Plan plan{trial(times).extent};
  while (times > 0 && trial(times).extent.elements > most_trial_elements(mesh.dimension(), degree)) --times;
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

int check(const Arguments& arguments, const Communicator& ranks) {
  if (arguments.ranks < 0) throw InputError("--ranks: expected a number above 0.");
  const Deck deck = arguments.read(ranks, arguments.deck);
  check_keys(deck);
  RunOptions options = arguments.run_options(ranks, false);
  const std::filesystem::path output = options.output;
  if (!arguments.architecture.empty()) options.runtime.backend = Backend::cpu;
  const Runtime here({.backend = options.runtime.backend, .communicator = ranks.handle(), .log = Log()});
  const std::string target = arguments.architecture.empty() ? here.device().architecture() : arguments.architecture;
  if (!target.empty()) GpuLimits::of(target);
  const Plan plan = plan_for(deck, here);

  const internal::TemporaryFolder scratch;
  options.output = scratch.path();
  options.is_trial = true;
  options.runtime.backend = Backend::cpu;
  options.runtime.also_compile_for = target;
  const Log log = terminal_of(ranks);
  std::vector<Summary> trials;
  Size compiled = 0;
  for (const Trial& trial : plan.trials) {
    log.progress("Trying {} on {} elements", arguments.deck,
                 internal::format_count(std::llround(trial.extent.elements)));
    if (target.empty()) options.runtime.compile_for_scale = plan.whole.elements / trial.extent.elements;
    compiled += trials.emplace_back(run_deck(trial.deck, options)).jit.compiled;
    options.runtime.log = Log();
  }

  const int count = arguments.ranks > 0 ? arguments.ranks : ranks.size();
  const double dofs = plan.whole.nodes * std::round(trials[0].dofs / plan.trials[0].extent.nodes);
  const double bytes = bytes_for(std::ceil(plan.whole.elements / count), trials);
  if (std::max(dofs, bytes) > 0x1p62) deck["mesh"].fail("with {:.3g} unknowns, this mesh is past all limits.", dofs);
  if (plan.whole.nodes / count > 0x1p31)
    deck["mesh"].fail("a rank holds at most 2^31 nodes, so {:.3g} need more --ranks.", plan.whole.nodes);
  const auto counted = [](double number) { return internal::format_count(std::llround(number)); };
  log.progress("The deck is valid.");
  log.progress("  kernels   {} compiled now for {}; the cache is {}", compiled,
               target.empty() ? "this CPU" : target + " and this CPU", here.jit().cache_folder());
  log.progress("  problem   {} elements and {} unknowns", counted(plan.whole.elements), counted(dofs));
  log.progress("  per rank  about {} unknowns and {} of device memory, on {} rank{}", counted(dofs / count),
               internal::format_bytes(std::llround(bytes)), count, count == 1 ? "" : "s");
  if (output.empty()) return 0;
  prepare_folder(ranks, output);
  write_file(
      ranks, output / "forecast.json",
      fmt::format(R"({{"format": 1, "ranks": {}, "elements": {:.0f}, "dofs": {:.0f}, "peak_device_bytes": {:.0f}, )"
                  R"("jit": {{"compiled": {}}}}})"
                  "\n",
                  count, plan.whole.elements, dofs, bytes, compiled));
  return 0;
}

}  // namespace

Command check_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"check", "Validates a deck, compiles its kernels into the cache, and forecasts its size",
          arguments->after({{"DECK", &arguments->deck, "A YAML or JSON deck", true},
                            {"--arch", &arguments->architecture, "A GPU to compile for, such as sm_90; none is needed"},
                            {"--ranks", &arguments->ranks, "The ranks to forecast for; by default, those launched"}}),
          [arguments](const Communicator& ranks) { return check(*arguments, ranks); }};
}

}  // namespace kiln::apps
