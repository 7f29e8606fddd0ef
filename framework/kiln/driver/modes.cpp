#include "kiln/driver/modes.hpp"

#include <cmath>
#include <memory>
#include <numbers>

#include "kiln/core/text.hpp"
#include "kiln/driver/run/recorder.hpp"
#include "kiln/solvers/eigensolver.hpp"
#include "kiln/solvers/solver.hpp"

namespace kiln {
namespace {

int mode_count(const Job& job, const Constraints& constraints) {
  const DeckValue modes = job.deck["modes"];
  if (job.deck["time"]) modes.fail("a run finds modes or takes time steps, so remove this or 'time'.");
  // The work with the block of vectors grows as the square of their number.
  constexpr int most = 200;
  const Size count = modes.integer(1, most);
  const GlobalIndex free = constraints.space().global_size() - constraints.global_count();
  if (count > free) modes.fail("there are only {} free unknowns, and so no more modes.", internal::format_count(free));
  if (constraints.space().turns()) {
    job.log().notice("{}: a sector has only those modes of the whole body that are the same in every sector.",
                     modes.where());
  }
  return static_cast<int>(count);
}

}  // namespace

void solve_modes(Job& job, Model& model, const Operator& f, const Operator& inertia, const Constraints& constraints) {
  const int count = mode_count(job, constraints);
  Vector& u = model.unknown();
  const solvers::Options steady = job.solver_options(f.is_linear());
  model.reports.take_reactions_from(constraints, [f, &u](Vector& residual) { f.apply(u, residual); });
  internal::Recorder recorder(job, model);

  job.summary.solves = job.solving([&] { return solvers::solve(f, constraints, u, steady); });
  Operator(f).commit(u);
  solvers::Options options = job.solver_options(true);
  options.name = "the search for modes";
  const auto modes = std::make_shared<solvers::Modes>(
      job.solving([&] { return solvers::lowest_modes(f, inertia, constraints, u, count, options); }));
  job.summary.solves += modes->result;
  job.log().progress("  solved by {}\n\nMode  Frequency", modes->method);
  std::vector<double> frequencies;
  for (const double value : modes->values) {
    frequencies.push_back(std::sqrt(value) / (2 * std::numbers::pi));
    job.log().progress("{:4}  {:.10g}", frequencies.size(), frequencies.back());
  }
  model.reports.set_frequencies(std::move(frequencies));

  model.derive = [modes, others = model.derive, shape = model.state.front().shape](std::vector<ResultField>& fields) {
    if (others) others(fields);
    for (int k = 0; const Vector& values : modes->shapes) {
      fields.push_back({fmt::format("mode_{}", ++k), values.share(), shape});
    }
  };
  recorder.report();
  recorder.start_fields();
  recorder.finish_fields();
  recorder.write_lines();
  recorder.warn_of_strays();
}

}  // namespace kiln
