#include "kiln/driver/run/checkpointer.hpp"

#include "kiln/driver/run/options.hpp"
#include "kiln/io/files.hpp"

namespace kiln::internal {
namespace {

const std::vector<std::string> count_names{"linear_iterations", "newton_iterations", "residual"};
const std::vector<std::string> clock_names{"time", "shift"};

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

void add_set_up_point(const internal::SetUpPoint& point, RunState& run) {
  run.tables["preconditioner"] = {clock_names, {point.time, point.shift}};
  if (point.u) run.extras = {{"preconditioner_u", point.u}, {"preconditioner_history", point.history}};
}

std::optional<internal::SetUpPoint> set_up_point_of(RunState run) {
  const std::vector<double> clock = run.tables["preconditioner"].with_columns(clock_names).values;
  if (clock.empty()) return {};
  return {{clock[0], clock[1], run.extras["preconditioner_u"], run.extras["preconditioner_history"]}};
}

}  // namespace

Checkpointer::Checkpointer(Job& job, Model& model, solvers::Solver* solver)
    : job_(job), model_(model), solver_(solver) {
  if (solver != nullptr) solver->keep_set_up({});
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
  if (solver_ != nullptr) solver_->keep_set_up(set_up_point_of(*found));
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
  if (const auto point = solver_ != nullptr ? solver_->set_up_point() : std::nullopt) {
    add_set_up_point(*point, run);
  }
  return files().write(run, model_.state);
}

Checkpoints& Checkpointer::files() { return files_ ? *files_ : files_.emplace(model_.space, job_.output); }

}  // namespace kiln::internal
