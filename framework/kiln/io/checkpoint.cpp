#include "kiln/io/checkpoint.hpp"

#include <algorithm>

#include "kiln/io/checkpoint_file.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/mesh/geometry.hpp"

namespace kiln {

namespace fs = std::filesystem;
using internal::CheckpointFile;
using internal::SlabValues;

namespace {

// A table with no more values than this, or than a field, adds little to a checkpoint.
constexpr Size short_table = 2048;

fs::path path_of(const fs::path& folder, Size step) { return folder / fmt::format("checkpoint_{:06}.h5", step); }

// The steps of the folder's checkpoints, or of their drafts, in no order. A file that the user renamed is not one.
std::vector<Size> steps_in(const fs::path& folder, bool drafts) {
  std::vector<Size> steps;
  for (const fs::path& file : internal::files_in(folder)) {
    const Size step = internal::step_in_name(file);
    const fs::path checkpoint = path_of(folder, step);
    if (file == (drafts ? internal::DraftFile::path_for(checkpoint) : checkpoint)) steps.push_back(step);
  }
  return steps;
}

std::vector<double> transposed(std::span<const double> values, Size rows, Size columns) {
  std::vector<double> result(values.size());
  for (Size i = 0; i < rows; ++i) {
    for (Size j = 0; j < columns; ++j) result[j * rows + i] = values[i * columns + j];
  }
  return result;
}

// Several fields are stored as one column, field after field, each as a table of its own would be.
int width_of(const Space& space) { return space.has_fields() ? 1 : space.components(); }

internal::Redistribution rows_of(const Space& space) {
  const Communicator& ranks = space.runtime().communicator();
  if (!space.has_fields()) return {ranks, space.global_size() / space.components(), space.node_ids()};
  std::vector<GlobalIndex> ids;
  GlobalIndex first = 0;
  for (const auto& [name, field] : space.fields()) {
    for (int c = 0; c < field.components(); ++c) {
      for (const GlobalIndex node : field.node_ids()) ids.push_back(first + node * field.components() + c);
    }
    first += field.global_size();
  }
  return {ranks, first, ids};
}

internal::Redistribution elements_of(const Mesh& mesh) {
  return {mesh.communicator(), mesh.global_elements(), mesh.element_ids()};
}

// The name of such a column says what it holds, so that no other fields can take it for theirs.
std::string stored_name(const Space& space, const ResultField& state) {
  std::string name = state.name;
  for (const auto& [part, field] : space.fields()) {
    name += fmt::format("; {} with {} of degree {}", part, field.components(), field.degree());
  }
  return name;
}

bool fits(const SlabValues& stored, const Space& space) {
  return stored.width == width_of(space) && stored.slab.total * stored.width == space.global_size();
}

// Why the file cannot continue a run on this space, or nothing.
std::optional<std::string> reason_against_resuming(const CheckpointFile& file, const Space& space, Size fingerprint,
                                                   const std::vector<ResultField>& fields) {
  if (const Size elements = space.mesh().global_elements(); file.elements != elements) {
    return fmt::format("it is of another mesh, with {} elements where this has {}", file.elements, elements);
  }
  if (file.degree != space.degree()) return fmt::format("its degree is {}, not {}", file.degree, space.degree());
  if (file.mesh != fingerprint) return "it is of another mesh, whose elements are placed or joined otherwise";
  const auto lacks = [&](const std::string& name) {
    if (space.has_fields()) return std::string("its fields have other names, components or degrees, or another order");
    return fmt::format("it has no field '{}' with {} values a node", name, space.components());
  };
  for (const ResultField& field : fields) {
    const auto stored = file.fields.find(stored_name(space, field));
    if (stored == file.fields.end() || !fits(stored->second, space)) return lacks(field.name);
  }
  for (const auto& [name, stored] : file.extras) {
    if (!fits(stored, space)) return lacks(name);
  }
  for (const auto& [layout, stored] : file.points) {
    if (stored.slab.total != file.elements) return "its state at points does not have a row for each element";
  }
  return {};
}

}  // namespace

Checkpoints::Checkpoints(const Space& space, fs::path folder)
    : space_(space),
      fingerprint_(static_cast<Size>(fingerprint(space.mesh()))),
      layout_(space),
      folder_(std::move(folder)) {}

void Checkpoints::carry(const std::string& name, const Carried::Values& values) {
  const auto twin =
      std::ranges::find_if(carried_, [&](const auto& other) { return other.second.layout->space == values.space; });
  carried_[name] = {twin != carried_.end() ? twin->second.layout : std::make_shared<const Layout>(values.space),
                    values.vector};
}

std::vector<fs::path> Checkpoints::list(const Communicator& ranks, const fs::path& folder) {
  std::vector<Size> steps;
  ranks.agree([&] {
    if (ranks.rank() == 0) steps = steps_in(folder, false);
  });
  ranks.broadcast(steps);
  std::ranges::sort(steps, std::greater{});
  std::vector<fs::path> files(steps.size());
  std::ranges::transform(steps, files.begin(), [&](Size step) { return path_of(folder, step); });
  return files;
}

void Checkpoints::remove(const Communicator& ranks, const fs::path& folder, const std::vector<fs::path>& kept) {
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    for (const Size step : steps_in(folder, true)) fs::remove(internal::DraftFile::path_for(path_of(folder, step)));
    for (const Size step : steps_in(folder, false)) {
      const fs::path file = path_of(folder, step);
      const auto is_it = [&](const fs::path& other) { return other == file || internal::is_same_file(other, file); };
      if (std::ranges::none_of(kept, is_it)) fs::remove(file);
    }
    if (!kept.empty()) return;
    for (const fs::path& file : internal::files_in(folder)) {
      if (internal::is_journal(file)) fs::remove(file);
    }
  });
}

fs::path Checkpoints::write(const RunState& run, const std::vector<ResultField>& fields) {
  const auto region = space_.runtime().time("checkpoint");
  const Communicator& ranks = space_.runtime().communicator();
  require_sizes(fields);
  CheckpointFile contents{run, space_.mesh().global_elements(), space_.degree(), fingerprint_};
  for (const ResultField& field : fields) contents.fields[stored_name(space_, field)] = layout_.to_slab(field.values);
  for (const auto& [name, values] : run.extras) contents.extras[name] = layout_.to_slab(*values);
  for (const auto& [name, vector] : carried_) contents.fields[name] = vector.layout->to_slab(*vector.values);
  if (const auto& [layout, width, values] = run.points; width > 0) {
    const internal::Redistribution elements = elements_of(space_.mesh());
    contents.points[layout] = {elements.slab(), width, elements.to_slab(values, width)};
  }
  ranks.agree([&] {
    if (ranks.rank() == 0 && !folder_.empty()) internal::make_folder(folder_);
  });
  for (const auto& [name, table] : run.tables) {
    if (!run.is_interim || std::ssize(table.values) <= std::max(short_table, space_.global_size())) continue;
    contents.journals[name] = write_journal(ranks, internal::journal_path(folder_, name), table, journals_[name]);
    journals_[name] = contents.journals[name];
  }
  const fs::path path = path_of(folder_, run.step);
  write_checkpoint(ranks, path, contents);
  if (path != last_) remove(ranks, folder_, {path, last_});
  return last_ = path;
}

RunState Checkpoints::restore(const fs::path& file, std::vector<ResultField>& fields) {
  return restore_from(file, fields, false);
}

RunState Checkpoints::restore_from(const fs::path& file, std::vector<ResultField>& fields, bool needs_journals) {
  require_sizes(fields);
  CheckpointFile contents = internal::read_checkpoint(space_.runtime().communicator(), file);
  if (const auto reason = reason_against_resuming(contents, space_, fingerprint_, fields)) {
    throw InputError("This run cannot resume from '{}': {}.", file.string(), *reason);
  }
  for (const auto& [name, vector] : carried_) {
    if (contents.fields.contains(name) && !fits(contents.fields[name], vector.layout->space)) {
      throw InputError("This run cannot resume from '{}': its '{}' is of another size.", file.string(), name);
    }
  }
  for (const auto& [name, entry] : contents.journals) {
    const fs::path journal = internal::journal_path(file.parent_path(), name);
    if (std::optional<Table> table = read_journal(space_.runtime().communicator(), journal, entry)) {
      contents.run.tables[name] = std::move(*table);
      continue;
    }
    const std::string loss =
        fmt::format("The {} of '{}' is in '{}', which is missing or damaged", name, file.string(), journal.string());
    if (needs_journals) throw InputError("{}. Put it back, or name the checkpoint to go on without it.", loss);
    space_.runtime().log().warning("{}, so the {} starts anew.", loss, name);
  }
  for (ResultField& field : fields) layout_.from_slab(contents.fields[stored_name(space_, field)], field.values);
  for (const auto& [name, vector] : carried_) {
    if (contents.fields.contains(name)) vector.layout->from_slab(contents.fields[name], *vector.values);
  }
  for (const auto& [name, stored] : contents.extras) {
    layout_.from_slab(stored, *(contents.run.extras[name] = std::make_shared<Vector>(space_.vector(name))));
  }
  for (const auto& [layout, stored] : contents.points) {
    contents.run.points = {layout, stored.width, elements_of(space_.mesh()).from_slab(stored.values, stored.width)};
  }
  last_ = file;
  space_.runtime().log().notice("Resuming from '{}', at step {} and time {}.", file.string(), contents.run.step,
                                contents.run.time);
  return std::move(contents.run);
}

std::optional<RunState> Checkpoints::restore_newest(std::vector<ResultField>& fields) {
  const std::vector<fs::path> files = list(space_.runtime().communicator(), folder_);
  if (files.empty()) return {};
  for (const fs::path& file : files) {
    try {
      return restore_from(file, fields, true);
    } catch (const internal::DamagedFile& error) {
      space_.runtime().log().warning("Passing over a damaged checkpoint: {}", error.what());
    }
  }
  throw InputError("Every checkpoint in '{}' is damaged.", folder_.string());
}

Checkpoints::Layout::Layout(const Space& its_space) : space(its_space), rows(rows_of(its_space)) {}

SlabValues Checkpoints::Layout::to_slab(const Vector& field) const {
  const int width = width_of(space);
  return {rows.slab(), width, rows.to_slab(transposed(field.read(), width, field.size() / width), width)};
}

void Checkpoints::Layout::from_slab(const SlabValues& stored, Vector& field) const {
  const std::vector<double> own = rows.from_slab(stored.values, stored.width);
  std::ranges::copy(transposed(own, field.size() / stored.width, stored.width), field.write().begin());
}

void Checkpoints::require_sizes(const std::vector<ResultField>& fields) const {
  space_.runtime().communicator().agree([&] {
    for (const ResultField& field : fields) {
      internal::require_same_size("checkpoint", field.values.size(), space_.size());
    }
  });
}

}  // namespace kiln
