#include "kiln/driver/run/checkpointer.hpp"

#include "kiln/driver/run/options.hpp"
#include "kiln/io/files.hpp"
#include "kiln/solvers/nonlinear/snapshot.hpp"

namespace kiln::internal {
namespace {

const std::vector<std::string> count_names{"linear_iterations", "newton_iterations", "residual"};
const std::string snapshot_table = "preconditioner", snapshot_prefix = "preconditioner_";

bool is_in_folder(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::error_code missing;
  return std::filesystem::equivalent(std::filesystem::absolute(file).parent_path(), folder, missing);
}

void list_changes(const Job& job, const std::string& earlier_deck) {
  const auto shown = [](const std::string& value) { return value.empty() ? "not set" : value; };
  for (const auto& [key, before, after] : differences(Deck::parse(earlier_deck, "the checkpoint's deck"), job.deck)) {
    job.log().notice("The deck has changed: {} was {}, and is now {}.", key, shown(before), shown(after));
  }
}

void add_snapshot(const SolverSnapshot& snapshot, RunState& run) {
  for (const auto& [name, number] : snapshot.numbers) {
    run.tables[snapshot_table].names.push_back(name);
    run.tables[snapshot_table].values.push_back(number);
  }
  for (const auto& [name, vector] : snapshot.vectors) run.extras[snapshot_prefix + name] = vector;
}

SolverSnapshot snapshot_in(RunState run) {
  SolverSnapshot snapshot;
  const auto& [names, values] = run.tables[snapshot_table];
  for (std::size_t k = 0; k < std::min(names.size(), values.size()); ++k)
    snapshot.numbers.emplace_back(names[k], values[k]);
  for (const auto& [name, vector] : run.extras) {
    if (name.starts_with(snapshot_prefix)) snapshot.vectors[name.substr(snapshot_prefix.size())] = vector;
  }
  return snapshot;
}

}  // namespace

Checkpointer::Checkpointer(Job& job, Model& model, solvers::Solver* solver)
    : job_(job), model_(model), solver_(solver) {
  if (solver != nullptr) solver->resume({});
  if (!job.options().restarts) return;
  const auto& [restart, overwrite, stop] = *job.options().restarts;
  const Communicator& ranks = job.runtime.communicator();
  const bool continues_here = restart && ranks.all(restart->empty() || is_in_folder(*restart, job.output));
  const std::vector<std::filesystem::path> found = Checkpoints::list(ranks, job.output);
  replaces_another_run_ = !continues_here && !found.empty();
  if (replaces_another_run_ && !overwrite) {
    throw InputError(
        "'{}' holds checkpoints of an earlier run. Continue that with --restart, replace it with --overwrite, or "
        "choose another --output.",
        job.output.string());
  }
  if (restart) resume(*restart);
  const bool has_later = !found.empty() && step_in_name(found.front()) > job.summary.steps;
  if (continues_here && !restart->empty() && has_later && !overwrite) {
    throw InputError(
        "Going on from '{}' would remove the later '{}'. Allow that with --overwrite, or choose another --output.",
        *restart, found.front().string());
  }
}

void Checkpointer::resume(const std::string& file) {
  const std::optional<RunState> found =
      file.empty() ? files().restore_newest(model_.state) : files().restore(file, model_.state);
  if (!found) {
    job_.log().warning("There is no checkpoint in '{}', so the run starts at time 0.", job_.output.string());
    return;
  }
  list_changes(job_, found->deck);
  if (solver_ != nullptr) solver_->resume(snapshot_in(*found));
  earlier_ = found->tables;
  job_.summary.steps = found->step;
  job_.summary.time = found->time;
  const std::vector<double> counts = earlier_["counts"].with_columns(count_names).values;
  if (counts.empty()) return;
  job_.summary.solves.linear_iterations = static_cast<int>(counts[0]);
  job_.summary.solves.newton_iterations = static_cast<int>(counts[1]);
  job_.summary.solves.residual = counts[2];
}

void Checkpointer::clear() const {
  if (replaces_another_run_) Checkpoints::remove(job_.runtime.communicator(), job_.output);
}

std::optional<std::string> Checkpointer::reason_to_stop() const {
  if (!job_.options().restarts) return {};
  return job_.options().restarts->stop.check(job_.runtime.communicator());
}

std::filesystem::path Checkpointer::write(std::map<std::string, Table> tables) {
  const auto region = job_.runtime.time("output");
  const Summary& so_far = job_.summary;
  tables["counts"] = {count_names,
                      {static_cast<double>(so_far.solves.linear_iterations),
                       static_cast<double>(so_far.solves.newton_iterations), so_far.solves.residual}};
  RunState run{so_far.steps, so_far.time, job_.deck.resolved(), std::move(tables)};
  if (solver_ != nullptr) add_snapshot(solver_->snapshot(), run);
  return files().write(run, model_.state);
}

Checkpoints& Checkpointer::files() { return files_ ? *files_ : files_.emplace(model_.space, job_.output); }

}  // namespace kiln::internal
