#include "kiln/io/results.hpp"

#include <numeric>
#include <set>

#include "kiln/core/version.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/vtk_grid.hpp"

namespace kiln {
namespace {

using internal::Slab;

struct Columns {
  std::vector<int> of_component;
  int width;
};

// Collective, because a rank without nodes cannot tell a field's components from its size.
Columns columns_of(const ResultField& field, const Space& space) {
  const Communicator& ranks = space.runtime().communicator();
  const Size components = ranks.max(space.nodes() == 0 ? 0 : field.values.size() / space.nodes());
  const int dimension = space.dimension();
  Columns columns{{}, 3};
  if (field.shape == ResultField::Shape::tensor) {
    columns.width = 9;
    for (int c = 0; c < dimension * dimension; ++c) columns.of_component.push_back(c / dimension * 3 + c % dimension);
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

void check_names(const std::vector<ResultField>& fields) {
  std::set<std::string> seen;
  for (const ResultField& field : fields) {
    if (field.name.empty() || field.name.find_first_of("/.") != std::string::npos) {
      throw InputError("'{}' cannot name a field: VTK needs a name without '/' and '.'.", field.name);
    }
    if (!seen.insert(field.name).second) throw InputError("Two fields have the name '{}'.", field.name);
  }
}

}  // namespace

struct ResultWriter::State {
  Space space;
  std::string deck;
  internal::VtkGrid grid;
};

ResultWriter::ResultWriter(const Space& space, std::string deck) {
  const auto region = space.runtime().time("result grid");
  state_ = std::make_shared<State>(State{space, std::move(deck), internal::VtkGrid(space)});
}

void ResultWriter::write(const std::filesystem::path& path, const std::vector<ResultField>& fields, double time) const {
  const auto& [space, deck, grid] = *state_;
  const auto region = space.runtime().time("result file");
  const Communicator& ranks = space.runtime().communicator();
  check_names(fields);

  const Size per_cell = grid.points_per_cell();
  const Slab one = Slab::of(ranks, 1), cells = grid.cells(), ends = Slab::of(ranks, cells.total + 1);
  const Slab entries{cells.total * per_cell, cells.first * per_cell, cells.rows * per_cell};
  const std::vector<std::uint8_t> types(cells.rows, grid.cell_type());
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
      {"VTKHDF/FieldData/TimeValue", one, 1, std::span(&time, 1)},
  };
  std::vector<std::vector<double>> samples;
  samples.reserve(fields.size());
  for (const ResultField& field : fields) {
    const Columns columns = columns_of(field, space);
    samples.push_back(grid.sample(field.values, columns.of_component, columns.width));
    tables.push_back({"VTKHDF/PointData/" + field.name, grid.points(), columns.width, samples.back()});
  }
  std::vector<internal::Hdf5Attribute> attributes{
      {"VTKHDF", "Version", std::vector<Size>{1, 0}},
      {"VTKHDF", "Type", "UnstructuredGrid"},
      {"Kiln", "format", format},
      {"Kiln", "version", version()},
      {"Kiln", "deck", deck},
      {"Kiln", "time", time},
      {"Kiln", "dimension", Size{space.dimension()}},
      {"Kiln", "degree", Size{space.degree()}},
  };
  for (const ResultField& field : fields) {
    attributes.push_back(
        {"Kiln/Components", field.name, field.shape == ResultField::Shape::plain ? "separate" : "related"});
  }
  write_hdf5(ranks, path, attributes, tables);
}

}  // namespace kiln
