#include "kiln/io/inputs/stored_field.hpp"

#include <map>

#include "kiln/core/text.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/inputs/box_tree.hpp"
#include "kiln/io/vtk/vtk_cell.hpp"
#include "kiln/io/vtk/vtk_pieces.hpp"

namespace kiln::internal {
namespace {

[[noreturn]] void fail_damaged(const std::filesystem::path& file, const std::string& fault) {
  throw DamagedFile("'{}' is damaged: {}.", file.string(), fault);
}

struct CellLayout {
  const CellType* cell;
  int degree;
  std::vector<int> points;  // [node of the lattice]: which of VTK's points lies there.
};

std::optional<CellLayout> layout_of(int dimension, double type, Size points) {
  if (dimension == 3 && points == 5 && type == VtkCell(CellType::of(CellKind::pyramid), 1).type()) {
    return CellLayout{&CellType::cube(3), 1, {0, 1, 3, 2, 4, 4, 4, 4}};
  }
  for (int kind = 1; kind < cell_kinds; ++kind) {
    const CellType& cell = CellType::of(static_cast<CellKind>(kind));
    if (cell.dimension != dimension || cell.kind == CellKind::pyramid || VtkCell(cell, 1).type() != type) continue;
    for (int degree = 1; degree <= EvenShapes::max_degree; ++degree) {
      if (cell.node_count(degree) != points) continue;
      CellLayout layout{&cell, degree, std::vector<int>(points)};
      const VtkCell vtk(cell, degree);
      for (int p = 0; p < points; ++p) layout.points[vtk.order()[p]] = p;
      return layout;
    }
  }
  return {};
}

// This rank's even share of the cells.
struct CellSlab {
  std::vector<std::pair<const CellType*, int>> shapes;  // With their degrees.
  std::vector<GlobalIndex> points;                      // [cell][node of its lattice]
};

CellSlab read_cells(const Communicator& ranks, const Hdf5Reader& reader, const std::filesystem::path& file,
                    int dimension) {
  const Slab cells = Slab::of(ranks, reader.shape("VTKHDF/Types").rows);
  const std::vector<double> types = reader.read("VTKHDF/Types", cells);
  const std::vector<double> ends = read_offsets(reader, cells);
  const GlobalIndex entries = reader.shape("VTKHDF/Connectivity").rows, points = reader.shape("VTKHDF/Points").rows;
  const auto is_within = [](double number, Size end) { return number >= 0 && number < static_cast<double>(end); };
  if (std::ssize(ends) != cells.rows + 1 ||
      !std::ranges::all_of(ends, [&](double end) { return is_within(end, entries + 1); }) ||
      !std::ranges::is_sorted(ends)) {
    fail_damaged(file, "its cells' offsets do not fit their points");
  }
  const auto first = static_cast<Size>(ends.front());
  const std::vector<double> listed =
      read_connectivity(reader, {entries, first, static_cast<Size>(ends.back()) - first});
  if (!std::ranges::all_of(listed, [&](double point) { return is_within(point, points); })) {
    fail_damaged(file, "a cell has a point that does not exist");
  }
  CellSlab slab;
  std::map<std::pair<double, Size>, std::optional<CellLayout>> layouts;
  for (Size c = 0; c < cells.rows; ++c) {
    const auto start = static_cast<Size>(ends[c]), count = static_cast<Size>(ends[c + 1]) - start;
    std::optional<CellLayout>& layout = layouts[{types[c], count}];
    if (!layout) layout = layout_of(dimension, types[c], count);
    if (!layout) fail_damaged(file, fmt::format("a cell has the type {} and {} points", types[c], count));
    slab.shapes.emplace_back(layout->cell, layout->degree);
    for (const int point : layout->points) slab.points.push_back(static_cast<Size>(listed[start - first + point]));
  }
  return slab;
}

// [slab row][dimension + components]
std::vector<double> read_points(const Hdf5Reader& reader, const Slab& slab, const std::string& table, Size dimension) {
  const std::vector<double> places = reader.read("VTKHDF/Points", slab), values = reader.read(table, slab);
  const Size components = reader.shape(table).width;
  std::vector<double> rows;
  rows.reserve(slab.rows * (dimension + components));
  for (Size p = 0; p < slab.rows; ++p) {
    std::copy_n(&places[3 * p], dimension, std::back_inserter(rows));
    std::copy_n(&values[components * p], components, std::back_inserter(rows));
  }
  return rows;
}

Bounds bounds_of(std::span<const double> rows, int width, int dimension) {
  Bounds box = empty_bounds();
  for (std::size_t row = 0; row < rows.size(); row += width) {
    Point3 place{};
    std::copy_n(&rows[row], dimension, place.begin());
    include(box, {place, place});
  }
  return box;
}

// A cell travels as its kind and degree, and then its rows.
std::vector<std::vector<double>> messages_of(const CellSlab& slab, std::span<const double> rows, int width,
                                             int dimension, const BoxTree& of_ranks, int ranks) {
  std::vector<std::vector<double>> messages(ranks);
  std::vector<Size> takers;
  for (const auto& [cell, degree] : slab.shapes) {
    const std::span own = rows.first(cell->node_count(degree) * width);
    rows = rows.subspan(own.size());
    of_ranks.find(padded_bounds(own, width, dimension), takers);
    for (const Size rank : takers) {
      messages[rank].insert(messages[rank].end(), {1.0 * static_cast<int>(cell->kind), 1.0 * degree});
      messages[rank].insert(messages[rank].end(), own.begin(), own.end());
    }
  }
  return messages;
}

void list_cells(StoredCells& all) {
  for (Size at = 0; at < std::ssize(all.numbers); at += 2 + std::ssize(all.rows(all.cells.back()))) {
    const CellType& cell = CellType::of(static_cast<CellKind>(static_cast<int>(all.numbers[at])));
    const auto degree = static_cast<int>(all.numbers[at + 1]);
    const auto is_same = [&](const EvenShapes& other) { return &other.cell() == &cell && other.degree() == degree; };
    const auto shapes = static_cast<int>(std::ranges::find_if(all.shapes, is_same) - all.shapes.begin());
    if (shapes == std::ssize(all.shapes)) all.shapes.emplace_back(cell, degree);
    all.cells.push_back({shapes, at + 2});
  }
}

}  // namespace

Bounds padded_bounds(std::span<const double> rows, int width, int dimension) {
  Bounds box = bounds_of(rows, width, dimension);
  for (int d = 0; d < dimension; ++d) {
    const double room = 0.25 * (box.upper[d] - box.lower[d]);
    box.lower[d] -= room;
    box.upper[d] += room;
  }
  return box;
}

StoredField::StoredField(Communicator ranks, std::filesystem::path file, std::string name)
    : ranks_(std::move(ranks)), file_(std::move(file)), name_(std::move(name)) {
  ranks_.agree([&] {
    if (file_.extension() == ".series") {
      throw InputError("'{}' lists result files. Name one of them.", file_.string());
    }
    const Hdf5Reader reader(file_);
    if (!reader.has("VTKHDF") || !reader.has("Kiln")) {
      throw InputError("'{}' is not a result file of Kiln, such as solution.vtkhdf.", file_.string());
    }
    if (const Size format = reader.integer("Kiln", "format"); format > format_with_pieces) {
      throw InputError("'{}' has format {}, which needs a later version of Kiln.", file_.string(), format);
    }
    const std::vector<std::string> fields = reader.members("VTKHDF/PointData");
    if (std::ranges::count(fields, name_) == 0) {
      throw InputError("'{}' has no field '{}'. Name one with `field`. {}", file_.string(), name_,
                       suggest(name_, fields));
    }
    dimension_ = static_cast<int>(reader.integer("Kiln", "dimension"));
    degree_ = static_cast<int>(reader.integer("Kiln", "degree"));
    components_ = reader.shape("VTKHDF/PointData/" + name_).width;
    jumps_ = reader.has("Kiln/NearBorder") && reader.has("Kiln/NearBorder/" + name_);
    if (reader.shape("VTKHDF/Points").width != 3) fail_damaged(file_, "its points do not have 3 coordinates");
  });
}

StoredCells StoredField::cells_near(const Bounds& box) const {
  StoredCells near{dimension_, components_};
  const int width = near.width();
  CellSlab slab;
  Slab points;
  std::vector<double> rows;
  ranks_.agree([&] {
    const Hdf5Reader reader(file_);
    slab = read_cells(ranks_, reader, file_, dimension_);
    points = Slab::of(ranks_, reader.shape("VTKHDF/Points").rows);
    rows = read_points(reader, points, "VTKHDF/PointData/" + name_, dimension_);
    if (!std::ranges::all_of(rows, [](double number) { return std::isfinite(number); })) {
      throw InputError("the field '{}' of '{}' has numbers that are not finite.", name_, file_.string());
    }
  });
  near.bounds = bounds_of(rows, width, dimension_);
  ranks_.reduce<double>(near.bounds.lower, MPI_MIN);
  ranks_.reduce<double>(near.bounds.upper, MPI_MAX);

  rows = Redistribution(ranks_, points.total, slab.points).from_slab(rows, width);
  const BoxTree of_ranks(ranks_.all_gather(std::vector{box}));
  std::vector<std::vector<double>> messages = messages_of(slab, rows, width, dimension_, of_ranks, ranks_.size());
  rows = std::vector<double>();
  messages = ranks_.all_to_all(messages);
  for (std::vector<double>& message : messages) {
    near.numbers.insert(near.numbers.end(), message.begin(), message.end());
    message = std::vector<double>();
  }
  list_cells(near);
  return near;
}

}  // namespace kiln::internal
