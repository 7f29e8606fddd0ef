#include "kiln/io/results.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "kiln/core/version.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/vtk/cell_regions.hpp"
#include "kiln/io/vtk/vtk_grid.hpp"
#include "kiln/mesh/topology/key_table.hpp"
#include "kiln/space/split_space.hpp"

namespace kiln {
namespace {

using internal::Slab;

struct Columns {
  std::vector<int> of_component;
  int width;
};

bool has_directions(ResultField::Shape shape) {
  return shape == ResultField::Shape::vector || shape == ResultField::Shape::tensor;
}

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
      parts[e] = static_cast<Size>(internal::mix(internal::mix(parts[e], 0), field.split->parts[e]));
    }
  }
  return parts;
}

// [point]: whether a node on a border between the parts has a share in its value.
std::vector<std::uint8_t> near_border(const internal::VtkGrid& grid, const internal::SplitSpace& split) {
  Vector marks = split.space.with_components(1).vector();
  const std::span<double> on_host = marks.modify();
  for (const Index node : split.border) on_host[node] = 1;
  const std::vector<double> shares = grid.sample(split.space.with_components(1), marks, {0}, 1);
  std::vector<std::uint8_t> is_near(shares.size());
  std::ranges::transform(shares, is_near.begin(), [](double share) { return share != 0; });
  return is_near;
}

}  // namespace

ResultField derived_field(std::string name, const Quantity& quantity, const Vector& u, int components,
                          ResultField::Shape shape, double time) {
  const auto& split = quantity.split_space();
  Space target = (split ? split->space : quantity.space()).with_components(components);
  if (quantity.space().turns() && has_directions(shape)) target = target.as_tensor();
  return {std::move(name), quantity.means(target, u, time), shape, split};
}

struct ResultWriter::State {
  Space space;
  std::string deck;
  internal::CellRegions regions{space.mesh()};
  // The grid depends on where the fields jump, so the first file makes it.
  std::vector<Size> parts;
  std::optional<internal::VtkGrid> grid;

  const internal::VtkGrid& grid_for(const std::vector<ResultField>& fields) {
    std::vector<Size> wanted = parts_of(fields);
    if (grid && space.runtime().communicator().all(wanted == parts)) return *grid;
    const auto region = space.runtime().time("result grid");
    parts = std::move(wanted);
    return grid.emplace(space, parts);
  }
};

ResultWriter::ResultWriter(const Space& space, std::string deck)
    : state_(std::make_shared<State>(State{space, std::move(deck)})) {}

void ResultWriter::write(const std::filesystem::path& path, const std::vector<ResultField>& fields, double time) const {
  const Space& space = state_->space;
  check_fields(fields, space);
  const internal::VtkGrid& grid = state_->grid_for(fields);
  const auto region = space.runtime().time("result file");
  const Communicator& ranks = space.runtime().communicator();

  const Size per_cell = grid.points_per_cell();
  const Slab one = Slab::of(ranks, 1), cells = grid.cells(), ends = Slab::of(ranks, cells.total + 1);
  const Slab entries{cells.total * per_cell, cells.first * per_cell, cells.rows * per_cell};
  const std::vector<std::uint8_t> types(cells.rows, grid.cell_type());
  const std::vector<Size> regions = grid.by_cell(state_->regions.numbers);
  std::vector<Size> offsets(ends.rows);
  for (Size i = 0; i < ends.rows; ++i) offsets[i] = (ends.first + i) * per_cell;

  std::vector<internal::Hdf5Table> tables{
      {"VTKHDF/NumberOfPoints", one, 1, std::span(&grid.points().total, 1)},
      {"VTKHDF/NumberOfCells", one, 1, std::span(&cells.total, 1)},
      {"VTKHDF/NumberOfConnectivityIds", one, 1, std::span(&entries.total, 1)},
      {"VTKHDF/Points", grid.points(), 3, grid.positions()},
      {"VTKHDF/Types", cells, 1, types},
      {"VTKHDF/Offsets", ends, 1, offsets},
      {"VTKHDF/Connectivity", entries, 1, grid.connectivity()},
      {"VTKHDF/CellData/region", cells, 1, regions},
      {"VTKHDF/FieldData/TimeValue", one, 1, std::span(&time, 1)},
  };
  std::vector<std::vector<double>> samples;
  std::vector<std::vector<std::uint8_t>> marks;
  for (const ResultField& field : fields) {
    const Space& nodes = field.split ? field.split->space : space;
    const Columns columns = columns_of(field, nodes);
    Space shaped = nodes.with_components(static_cast<int>(columns.of_component.size()));
    if (space.turns() && has_directions(field.shape)) {
      shaped = field.shape == ResultField::Shape::vector ? shaped.as_vector() : shaped.as_tensor();
    }
    samples.push_back(grid.sample(shaped, field.values, columns.of_component, columns.width));
    tables.push_back({"VTKHDF/PointData/" + field.name, grid.points(), columns.width, samples.back()});
    if (!field.split) continue;
    marks.push_back(near_border(grid, *field.split));
    tables.push_back({"Kiln/NearBorder/" + field.name, grid.points(), 1, marks.back()});
  }
  std::vector<internal::Hdf5Attribute> attributes{
      {"VTKHDF", "Version", std::vector<Size>{1, 0}},
      {"VTKHDF", "Type", "UnstructuredGrid"},
      {"Kiln", "format", format},
      {"Kiln", "version", version()},
      {"Kiln", "deck", state_->deck},
      {"Kiln", "time", time},
      {"Kiln", "dimension", Size{space.dimension()}},
      {"Kiln", "degree", Size{space.degree()}},
  };
  for (const ResultField& field : fields) {
    attributes.push_back(
        {"Kiln/Components", field.name, field.shape == ResultField::Shape::plain ? "separate" : "related"});
  }
  for (const auto& [number, name] : state_->regions.names) {
    attributes.push_back({"Kiln/Regions", std::to_string(number), name});
  }
  write_hdf5(ranks, path, attributes, tables);
}

}  // namespace kiln
