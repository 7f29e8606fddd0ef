#include "kiln/io/vtk/result_files.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "kiln/core/version.hpp"
#include "kiln/core/work_queue.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/topology/key_table.hpp"
#include "kiln/space/split_space.hpp"

namespace kiln::internal {
namespace {

// Collective, because a rank without nodes cannot tell a field's components from its size.
Columns columns_of(const ResultField& field, const Space& space) {
  const Communicator& ranks = space.runtime().communicator();
  const Size components = ranks.max(space.nodes() == 0 ? 0 : field.values.size() / space.nodes());
  const int dimension = space.dimension();
  Columns columns{{}, 3};
  if (field.shape == ResultField::Shape::tensor) {
    columns.width = 9;
    const int side = components == 9 ? 3 : dimension;
    for (int c = 0; c < side * side; ++c) columns.of_component.push_back(c / side * 3 + c % side);
  } else {
    const bool is_vector = field.shape == ResultField::Shape::vector;
    if (!is_vector) columns.width = static_cast<int>(components);
    columns.of_component.resize(is_vector ? dimension : components);
    std::iota(columns.of_component.begin(), columns.of_component.end(), 0);
  }
  if (ranks.any(components == 0 || field.values.size() != std::ssize(columns.of_component) * space.nodes())) {
    throw InputError("The size of the field '{}' does not fit its shape and the space's nodes.", field.name);
  }
  return columns;
}

void check_fields(const std::vector<ResultField>& fields, const Space& space) {
  std::set<std::string> seen;
  for (const ResultField& field : fields) {
    if (field.name.empty() || field.name.find_first_of("/.") != std::string::npos) {
      throw InputError("'{}' cannot name a field: VTK needs a name without '/' and '.'.", field.name);
    }
    if (!seen.insert(field.name).second) throw InputError("Two fields have the name '{}'.", field.name);
    if (!field.split) continue;
    const Space& own = field.split->space;
    if (&own.mesh().data() != &space.mesh().data() || own.degree() != space.degree()) {
      throw InputError("The field '{}' is of another mesh or degree than its file.", field.name);
    }
  }
}

// [element]: labels that differ wherever some field may jump. Empty if none does.
std::vector<Size> parts_of(const std::vector<ResultField>& fields) {
  std::vector<Size> parts;
  for (const ResultField& field : fields) {
    if (!field.split) continue;
    parts.resize(field.split->parts.size());
    for (std::size_t e = 0; e < parts.size(); ++e) {
      parts[e] = static_cast<Size>(mix(mix(parts[e], 0), field.split->parts[e]));
    }
  }
  return parts;
}

// Sets, for each point, whether a node on a border between the parts has a share in its value.
void mark_near_border(const VtkGrid& grid, const SplitSpace& split, std::span<std::uint8_t> is_near) {
  const Space scalar = split.space.with_components(1);
  Vector marks = scalar.vector();
  const std::span<double> on_host = marks.modify();
  for (const Index node : split.border) on_host[node] = 1;
  std::vector<double> shares(is_near.size());
  grid.sample(scalar, marks, {{0}, 1}, shares);
  std::ranges::transform(shares, is_near.begin(), [](double share) { return share != 0; });
}

std::vector<Hdf5Attribute> attributes_of(const std::vector<ResultField>& fields, const CellRegions& regions) {
  std::vector<Hdf5Attribute> attributes{{"VTKHDF", "Version", std::vector<Size>{1, 0}},
                                        {"VTKHDF", "Type", "UnstructuredGrid"},
                                        {"Kiln", "version", version()}};
  for (const ResultField& field : fields) {
    attributes.push_back(
        {"Kiln/Components", field.name, field.shape == ResultField::Shape::plain ? "separate" : "related"});
  }
  for (const auto& [number, name] : regions.names) attributes.push_back({"Kiln/Regions", std::to_string(number), name});
  return attributes;
}

}  // namespace

struct ResultFiles::File {
  File(const Communicator& ranks, const std::filesystem::path& target) : draft(ranks, target) {
    ranks.agree([&] { queue.emplace(); });
  }

  void queue_up(const Hdf5Draft::Block& block) {
    queue->add([this, block] { draft.write(block); });
  }
  void queue_flush() {
    queue->add([this] { draft.flush(); });
  }

  struct Samples {
    HostRows<double> values;
    HostRows<std::uint8_t> near_border;
  };

  Hdf5Draft draft;
  double time = 0;
  std::vector<Samples> samples;    ///< [field]
  std::optional<WorkQueue> queue;  ///< Last, since its thread reads the rest.
};

ResultFiles::ResultFiles(const Space& space, std::string deck, Size pieces)
    : space_(space), deck_(std::move(deck)), pieces_(pieces), regions_(space.mesh()) {
  prepare_loops(space.runtime());
}

ResultFiles::~ResultFiles() = default;

void ResultFiles::make_grid(std::vector<Size> parts) {
  if (grid_ && space_.runtime().communicator().all(parts == parts_)) return;
  const auto region = space_.runtime().time("result grid");
  file_.reset();
  parts_ = std::move(parts);
  grid_.emplace(space_, parts_, regions_.numbers, pieces_);
}

void ResultFiles::prepare(const std::filesystem::path& path) {
  file_.reset();
  make_grid({});
  const auto region = space_.runtime().time("result file");
  auto file = std::make_unique<File>(space_.runtime().communicator(), path);
  for (const Hdf5Draft::Block& block : file->draft.add({}, grid_->tables())) file->queue_up(block);
  file->queue_flush();
  file_ = std::move(file);
}

void ResultFiles::start(const std::filesystem::path& path, const std::vector<ResultField>& fields, double time) {
  const Communicator& ranks = space_.runtime().communicator();
  check_fields(fields, space_);
  std::vector<Columns> columns;
  columns.reserve(fields.size());
  for (const ResultField& field : fields)
    columns.push_back(columns_of(field, field.split ? field.split->space : space_));
  make_grid(parts_of(fields));
  const VtkGrid& grid = *grid_;
  const auto region = space_.runtime().time("result file");

  // The file is held here until all is queued, so that a failure removes it.
  std::unique_ptr<File> file = std::move(file_);
  std::vector<Hdf5Table> tables;
  if (file && file->draft.target() == path) {
    ranks.agree([&] { file->queue->wait(); });
  } else {
    file.reset();
    file = std::make_unique<File>(ranks, path);
    tables = grid.tables();
  }
  file->time = time;
  tables.push_back({"VTKHDF/FieldData/TimeValue", Slab::of(ranks, 1), 1, std::span(&file->time, 1)});
  const std::size_t ready = tables.size();
  file->samples.resize(fields.size());
  ranks.agree([&] {
    for (std::size_t f = 0; f < fields.size(); ++f) {
      auto& [values, near_border] = file->samples[f];
      values = {grid.points().rows, columns[f].width, "result's fields"};
      tables.push_back({"VTKHDF/PointData/" + fields[f].name, grid.points(), columns[f].width, values.all()});
      if (!fields[f].split) continue;
      near_border = {grid.points().rows, 1, "result's fields"};
      tables.push_back({"Kiln/NearBorder/" + fields[f].name, grid.points(), 1, near_border.all()});
    }
  });
  std::vector<Hdf5Attribute> attributes = attributes_of(fields, regions_);
  attributes.insert(attributes.end(),
                    {{"Kiln", "format", grid.pieces() > 1 ? format_with_pieces : ResultWriter::format},
                     {"Kiln", "deck", deck_},
                     {"Kiln", "time", time},
                     {"Kiln", "dimension", Size{space_.dimension()}},
                     {"Kiln", "degree", Size{space_.degree()}}});

  // Each table goes to the disk while the next is evaluated.
  const std::vector<Hdf5Draft::Block> blocks = file->draft.add(attributes, tables);
  std::size_t next = 0;
  while (next < ready) file->queue_up(blocks[next++]);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    const auto sampling = space_.runtime().time("points");
    const Space& nodes = fields[f].split ? fields[f].split->space : space_;
    Space space = nodes.with_components(static_cast<int>(columns[f].of_component.size()));
    if (space_.turns() && has_directions(fields[f].shape)) {
      space = fields[f].shape == ResultField::Shape::vector ? space.as_vector() : space.as_tensor();
    }
    grid.sample(space, fields[f].values, columns[f], file->samples[f].values.all());
    file->queue_up(blocks[next++]);
    if (!fields[f].split) continue;
    mark_near_border(grid, *fields[f].split, file->samples[f].near_border.all());
    file->queue_up(blocks[next++]);
  }
  file->queue_flush();
  file_ = std::move(file);
}

bool ResultFiles::is_written() const { return space_.runtime().communicator().all(file_->queue->is_idle()); }

void ResultFiles::finish() {
  const auto region = space_.runtime().time("result wait");
  const std::unique_ptr<File> file = std::move(file_);
  space_.runtime().communicator().agree([&] { file->queue->wait(); });
  file->draft.publish();
}

}  // namespace kiln::internal
