#include "kiln/planner/timed.hpp"

#include <bit>
#include <sstream>

namespace kiln::internal {
namespace {

// For a problem of no more unknowns, compiling multigrid's levels would be most of the work.
constexpr GlobalIndex small_problem = 3000;

}  // namespace

Optimisation TimedPlanner::optimisation(double points, bool is_hot, int effort) const {
  // With fewer points, the host's compiler would take longer to optimise than it could save.
  const double worth_optimising = is_hot ? 100e3 : std::max(20e6 / effort, 100e3);
  return points >= worth_optimising ? Optimisation::full : Optimisation::quick;
}

TangentOrder TimedPlanner::order(const TangentTraits& tangent) const {
  // Curved geometry costs more to work out than a small tangent does to read. Where it needs no interpolating the two
  // are close, and the memory's speed decides.
  const bool is_close = tangent.is_at_map_nodes && tangent.has_3d_gradients;
  if (tangent.is_curved)
    return tangent.is_small() && !is_close ? TangentOrder::stored_only : TangentOrder::stored_first;
  return tangent.is_small() ? TangentOrder::stored_first : TangentOrder::recomputed_first;
}

bool TimedPlanner::times(const Candidates& candidates) const {
  const Size points = candidates.points() / runtime_.communicator().size();
  // A GPU has blocks of threads to compare even for a single kernel.
  if (runtime_.device().is_gpu()) return points >= points_worth_timing_on_gpu;
  return points >= points_worth_timing_on_cpu && candidates.size() > 1;
}

void TimedPlanner::choose(Candidates& candidates) const {
  if (!times(candidates)) return candidates.make({});

  const Size points = candidates.points() / runtime_.communicator().size();
  // The choice holds for sizes within a factor of four.
  std::string key = fmt::format("tuning {}", std::bit_width(static_cast<std::size_t>(points)) / 2);
  Jit& jit = runtime_.jit();
  for (const Source& source : candidates.sources(Target::of(runtime_.device()))) key += " " + jit.key(source);
  Candidates::Choice choice;
  std::istringstream note(jit.recall(key).value_or(""));
  if (!(note >> choice.candidate >> choice.cells) || choice.candidate >= candidates.size()) {
    choice = candidates.fastest();
    jit.remember(key, fmt::format("{} {}", choice.candidate, choice.cells));
  }
  candidates.make(choice);
}

bool TimedPlanner::wants_direct(double unknowns, double entries,
                                const std::function<bool()>& is_ill_conditioned) const {
  // So many take about a hundredth of a second to assemble and factorise.
  constexpr double most_entries = 5e5;
  return unknowns <= small_problem && entries <= most_entries && is_ill_conditioned();
}

bool TimedPlanner::wants_multigrid(GlobalIndex unknowns, const std::function<bool()>& is_ill_conditioned) const {
  return unknowns > small_problem && is_ill_conditioned();
}

}  // namespace kiln::internal
