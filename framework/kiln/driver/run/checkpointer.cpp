#include "kiln/driver/run/checkpointer.hpp"

#include <set>

#include "kiln/driver/run/options.hpp"
#include "kiln/io/files.hpp"
#include "kiln/mesh/topology/key_table.hpp"
#include "kiln/operator/terms/operator_state.hpp"
#include "kiln/solvers/nonlinear/snapshot.hpp"

namespace kiln::internal {
namespace {

const std::vector<std::string> count_names{"linear_iterations", "newton_iterations", "residual"};
const std::string snapshot_table = "preconditioner", snapshot_prefix = "preconditioner_";

bool is_in_folder(const Communicator& ranks, const std::filesystem::path& file, const std::filesystem::path& folder) {
  bool is_in = false;
  ranks.agree(
      [&] { is_in = ranks.rank() == 0 && is_same_file(std::filesystem::absolute(file).parent_path(), folder); });
  return ranks.any(is_in);
}

// A row for each of the mesh's groups. Its hashes do not depend on the partition, and are short enough for a double.
Table group_hashes(const Mesh& mesh) {
  constexpr Size mask = (Size{1} << 40) - 1;
  std::vector<Size> hashes;
  for (const Group& group : mesh.groups()) {
    std::uint64_t name = group.dimension, parts = 0;
    for (const unsigned char letter : name_of(group)) name = mix(name, letter);
    for (const ElementPart& part : group.parts) parts += mix(mix(1, mesh.element_ids()[part.element]), part.entity);
    hashes.push_back(mesh.communicator().rank() == 0 ? static_cast<Size>(name & mask) : 0);
    hashes.push_back(static_cast<Size>(parts & mask));
  }
  mesh.communicator().reduce<Size>(hashes, MPI_SUM);
  Table table{{"name", "parts"}, {}};
  for (const Size hash : hashes) table.values.push_back(static_cast<double>(hash & mask));
  return table;
}

void list_changed_groups(const Job& job, const Table& earlier, const Table& now) {
  std::set<double> names;
  std::set<std::pair<double, double>> rows;
  for (std::size_t at = 0; at + 1 < earlier.values.size(); at += 2) {
    names.insert(earlier.values[at]);
    rows.emplace(earlier.values[at], earlier.values[at + 1]);
  }
  for (std::size_t g = 0; g < job.mesh.groups().size(); ++g) {
    if (rows.contains({now.values[2 * g], now.values[2 * g + 1]})) continue;
    const Group& group = job.mesh.groups()[g];
    job.log().notice("The mesh has changed: the {} '{}' {}.",
                     group.dimension == job.dimension() ? "region" : "boundary", name_of(group),
                     names.contains(now.values[2 * g]) ? "is not where it was" : "is new");
  }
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

std::string carried_name(const std::string& owner, const std::string& part) { return owner + ": " + part; }

void resume_numbers(const Model& model, const RunState& run) {
  for (const auto& [owner, carried] : model.carried) {
    for (const auto& [name, numbers] : carried.numbers) {
      const auto kept = run.tables.find(carried_name(owner, name));
      if (kept == run.tables.end()) continue;
      if (kept->second.values.size() != numbers->size()) {
        throw InputError("This run cannot resume: the checkpoint's '{}' is of another size.", kept->first);
      }
      *numbers = kept->second.values;
    }
  }
}

PointStates point_states(const Model& model) {
  return model.stateful ? model.stateful->state().point_states : PointStates();
}

void resume_points(const PointStates& states, const RunState& run) {
  const auto shown = [](const std::string& layout) { return layout.empty() ? "none" : layout; };
  if (run.points.layout != states.layout()) {
    throw InputError(
        "This run cannot resume: the checkpoint's state at points is {}, and the deck's is {}. Keep the materials' "
        "models and the quadrature as they were.",
        shown(run.points.layout), shown(states.layout()));
  }
  states.assign(run.points, run.time);
}

}  // namespace

Checkpointer::Checkpointer(Job& job, Model& model, solvers::Solver* solver)
    : job_(job), model_(model), solver_(solver) {
  if (solver != nullptr) solver->resume({});
  if (!job.options().restarts) return;
  const std::optional<std::string>& restart = job.options().restarts->restart;
  const bool overwrite = job.options().overwrite;
  const Communicator& ranks = job.runtime.communicator();
  const bool continues_here = restart && (restart->empty() || is_in_folder(ranks, *restart, job.output));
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
  // Checkpoints of Kiln's first release do not have this table.
  if (found->tables.contains("groups")) list_changed_groups(job_, found->tables.at("groups"), group_hashes(job_.mesh));
  resume_points(point_states(model_), *found);
  resume_numbers(model_, *found);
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
  if (!replaces_another_run_) return;
  // The file that the run resumes from may be a link into this folder.
  const std::optional<std::string>& restart = job_.options().restarts.value().restart;
  const Communicator& ranks = job_.runtime.communicator();
  std::vector<std::filesystem::path> kept;
  ranks.agree([&] {
    if (restart && ranks.rank() == 0 && std::filesystem::is_symlink(*restart)) kept.emplace_back(*restart);
  });
  Checkpoints::remove(ranks, job_.output, kept);
}

std::optional<std::string> Checkpointer::reason_to_stop() const {
  if (!job_.options().restarts) return {};
  return job_.options().restarts->stop.check(job_.runtime.communicator());
}

std::filesystem::path Checkpointer::write(std::map<std::string, Table> tables, bool is_last) {
  const auto region = job_.runtime.time("output");
  const Summary& so_far = job_.summary;
  tables["counts"] = {count_names,
                      {static_cast<double>(so_far.solves.linear_iterations),
                       static_cast<double>(so_far.solves.newton_iterations), so_far.solves.residual}};
  tables["groups"] = group_hashes(job_.mesh);
  for (const auto& [owner, carried] : model_.carried) {
    for (const auto& [name, numbers] : carried.numbers) tables[carried_name(owner, name)] = {{"value"}, *numbers};
  }
  RunState run{so_far.steps, so_far.time, job_.deck.resolved(), std::move(tables)};
  run.is_interim = !is_last;
  run.points = point_states(model_).rows();
  if (solver_ != nullptr) add_snapshot(solver_->snapshot(), run);
  return files().write(run, model_.state);
}

Checkpoints& Checkpointer::files() {
  if (files_) return *files_;
  files_.emplace(model_.space, job_.output);
  for (const auto& [owner, carried] : model_.carried) {
    for (const auto& [name, values] : carried.vectors) files_->carry(carried_name(owner, name), values);
  }
  return *files_;
}

}  // namespace kiln::internal
