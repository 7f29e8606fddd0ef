#include "kiln/io/inputs/cell_search.hpp"

#include <utility>

#include "kiln/core/threads.hpp"

namespace kiln::internal {
namespace {

std::vector<Bounds> boxes_of(const StoredCells& all) {
  std::vector<Bounds> boxes(all.cells.size());
  parallel_for("input boxes", std::ssize(boxes),
               [&](Size c) { boxes[c] = padded_bounds(all.rows(all.cells[c]), all.width(), all.dimension); });
  return boxes;
}

double largest_gap(const Point3& a, const Point3& b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

}  // namespace

CellSearch::CellSearch(StoredCells cells) : all_(std::move(cells)), maps_(all_.cells.size()), tree_(boxes_of(all_)) {
  for (const EvenShapes& shapes : all_.shapes) {
    auto& [linear, nodes] = corners_.emplace_back(EvenShapes(shapes.cell(), 1), std::vector<Size>());
    for (int c = 0; c < shapes.cell().corner_count(); ++c)
      nodes.push_back(shapes.cell().corner_node(c, shapes.degree()));
  }
  parallel_for("input maps", std::ssize(maps_), [&](Size c) { maps_[c] = map_of(all_.cells[c]); });
}

CellSearch::Map CellSearch::map_of(const StoredCells::Cell& cell) const {
  const EvenShapes& shapes = all_.shapes[cell.shapes];
  const std::span<const double> rows = all_.rows(cell);
  const Size width = all_.width(), last = std::ssize(shapes.nodes()) - 1;
  const Bounds box = padded_bounds(rows, all_.width(), all_.dimension);
  double size = 0, magnitude = 0;
  for (int d = 0; d < 3; ++d) {
    size = std::max(size, box.upper[d] - box.lower[d]);
    magnitude = std::max(magnitude, std::abs(box.lower[d]));
  }
  Map map{.is_straight = true, .rounding = map_rounding(size, 10 * magnitude)};
  map.is_collapsed = shapes.cell().kind == CellKind::hexahedron &&
                     std::ranges::equal(rows.subspan(last * width, 3), rows.subspan((last - 1) * width, 3));
  const auto& corners = corners_[cell.shapes];
  for (Size n = 0; n <= last && map.is_straight && shapes.degree() > 1; ++n) {
    Point3 gap{};
    corners.first.visit(shapes.place(n), [&](int c, double value, const Point3&) {
      for (int d = 0; d < all_.dimension; ++d)
        gap[d] += value * (rows[corners.second[c] * width + d] - rows[n * width + d]);
    });
    map.is_straight = std::hypot(gap[0], gap[1], gap[2]) <= 1e-14 * size + 1e-15 * magnitude;
  }
  if (!map.is_straight) map.rounding += size * EvenShapes::round_off(shapes.degree(), all_.dimension);
  return map;
}

Point3 CellSearch::offset(Size cell, const Point3& reference, const Point3& target,
                          std::array<Point3, 3>& columns) const {
  const StoredCells::Cell& stored = all_.cells[cell];
  const double* rows = all_.rows(stored).data();
  const int dimension = all_.dimension;
  Point3 residual{};
  columns = {};
  const auto add = [&](Size node, double value, const Point3& slopes) {
    for (int c = 0; c < dimension; ++c) {
      const double x = rows[node * all_.width() + c] - target[c];
      residual[c] += x * value;
      for (int d = 0; d < 3; ++d) columns[d][c] += x * slopes[d];
    }
  };
  if (const auto& corners = corners_[stored.shapes]; maps_[cell].is_straight) {
    corners.first.visit(reference,
                        [&](int c, double value, const Point3& slopes) { add(corners.second[c], value, slopes); });
  } else {
    all_.shapes[stored.shapes].visit(reference, add);
  }
  for (int d = dimension; d < 3; ++d) columns[d][d] = 1;
  return residual;
}

Preimage CellSearch::invert(Size cell, const Point3& start, const Point3& target, bool stays_inside) const {
  Point3 last = start;
  double overshoot = 0;
  const auto confine = [&](const Point3& wanted) {
    Point3 next = stays_inside ? type_of(cell).clamped(wanted) : wanted;
    for (double& x : next) x = std::clamp(x, -1.5, 1.5);
    // The map is singular at the apex itself.
    if (maps_[cell].is_collapsed) next[2] = std::min(next[2], 1 - 1e-13);
    // Steps that keep pointing well out of the cell will not arrive. Standing still ends them.
    constexpr double well_out = 1e-7;
    const double before = std::exchange(overshoot, largest_gap(wanted, next));
    if (before < well_out || overshoot < 0.9 * before) last = next;
    return last;
  };
  const auto map = [&](const Point3& at, std::array<Point3, 3>& columns) { return offset(cell, at, target, columns); };
  return invert_map(start, map, confine, maps_[cell].rounding / 1000);
}

std::optional<CellSearch::Place> CellSearch::inside(Size cell, const Point3& start, const Point3& point) const {
  const Preimage found = invert(cell, start, point, true);
  return found.distance <= maps_[cell].rounding ? std::optional(Place{cell, found.reference, 0}) : std::nullopt;
}

std::optional<CellSearch::Place> CellSearch::within_reach(Size cell, const Point3& point) const {
  const EvenShapes& shapes = all_.shapes[all_.cells[cell].shapes];
  const std::span<const double> rows = all_.rows(all_.cells[cell]);
  std::pair nearest{std::numeric_limits<double>::infinity(), Size{0}};
  for (Size n = 0; n < std::ssize(shapes.nodes()); ++n) {
    double square = 0;
    for (int d = 0; d < all_.dimension; ++d) square += std::pow(rows[n * all_.width() + d] - point[d], 2);
    nearest = std::min(nearest, {square, n});
  }
  constexpr double just_inside = 0.9;
  const CellType& type = shapes.cell();
  Point3 start = shapes.place(nearest.second);
  for (int d = 0; d < all_.dimension; ++d) start[d] = std::lerp(type.centre()[d], start[d], just_inside);
  const Preimage found = invert(cell, invert(cell, start, point, true).reference, point, false);
  const double beyond = largest_gap(found.reference, type.clamped(found.reference)) / (type.is_product ? 2 : 1);
  if (found.distance > maps_[cell].rounding || beyond > reach) return {};
  return Place{cell, found.reference, beyond};
}

std::optional<CellSearch::Place> CellSearch::find(const Point3& point, const std::optional<Place>& likely) const {
  if (likely && overlap(tree_.box(likely->cell), {point, point})) {
    if (const std::optional<Place> place = inside(likely->cell, likely->reference, point)) return place;
  }
  std::vector<Size> near;
  tree_.find({point, point}, near);
  std::vector<std::pair<double, Size>> by_distance;
  by_distance.reserve(near.size());
  for (const Size cell : near) {
    const Bounds& box = tree_.box(cell);
    double square = 0;
    for (int d = 0; d < all_.dimension; ++d)
      square += std::pow((2 * point[d] - box.lower[d] - box.upper[d]) / (box.upper[d] - box.lower[d]), 2);
    by_distance.emplace_back(square, cell);
  }
  std::ranges::sort(by_distance);
  for (const auto& [square, cell] : by_distance) {
    if (const std::optional<Place> place = inside(cell, type_of(cell).centre(), point)) return place;
  }
  std::optional<Place> best;
  for (const auto& [square, cell] : by_distance) {
    const std::optional<Place> place = within_reach(cell, point);
    if (place && (!best || place->beyond < best->beyond)) best = place;
  }
  return best;
}

CellSearch::Place CellSearch::moved(Place from, const Point3& point) const {
  from.reference = invert(from.cell, from.reference, point, false).reference;
  return from;
}

void CellSearch::values(const Place& at, std::span<double> results) const {
  const StoredCells::Cell& cell = all_.cells[at.cell];
  const double* field = all_.rows(cell).data() + all_.dimension;
  const Size width = all_.width();
  // Differences keep a constant exact.
  std::ranges::fill(results, 0);
  all_.shapes[cell.shapes].visit(at.reference, [&](Size n, double value, const Point3&) {
    for (int c = 0; c < all_.components; ++c) results[c] += value * (field[n * width + c] - field[c]);
  });
  for (int c = 0; c < all_.components; ++c) results[c] += field[c];
}

void CellSearch::gradients(Place at, std::span<double> results) const {
  if (maps_[at.cell].is_collapsed) {
    // At the apex a gradient depends on the way there.
    at.reference = CellType::cube(3).clamped(at.reference);
    at.reference[2] = std::min(at.reference[2], 1 - 1e-6);
  }
  const StoredCells::Cell& cell = all_.cells[at.cell];
  const double* rows = all_.rows(cell).data();
  const Size width = all_.width(), dimension = all_.dimension;
  std::vector<Point3> slopes(width);  // Of the coordinates, and then of the field.
  all_.shapes[cell.shapes].visit(at.reference, [&](Size n, double, const Point3& of_shape) {
    for (Size c = 0; c < width; ++c) {
      for (int d = 0; d < 3; ++d) slopes[c][d] += of_shape[d] * (rows[n * width + c] - rows[c]);
    }
  });
  std::array<Point3, 3> jacobian{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::copy_n(slopes.begin(), dimension, jacobian.begin());
  for (Size k = 0; k < std::ssize(results); ++k) {
    std::array<Point3, 3> replaced = jacobian;
    replaced[k % dimension] = slopes[dimension + k / dimension];
    results[k] = triple_product(replaced) / triple_product(jacobian);
  }
}

}  // namespace kiln::internal
