#include "kiln/mesh/locate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/preimage.hpp"

namespace kiln {
namespace {

using Point = internal::Point3;
using internal::Preimage;
constexpr double infinity = std::numeric_limits<double>::infinity();

// A k-d tree: each range of `order` has its median in the middle, by one direction after another.
class PointTree {
 public:
  PointTree(const std::vector<Point>& points, int dimension)
      : points_(points), dimension_(dimension), order_(points.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    build(order_, 0);
  }

  void find(const Bounds& box, std::vector<Size>& found) const { find(box, order_, 0, found); }

 private:
  void build(std::span<Size> range, int d) {
    if (range.size() < 2) return;
    const std::size_t middle = range.size() / 2;
    std::ranges::nth_element(range, range.begin() + middle, {}, [&](Size p) { return points_[p][d]; });
    build(range.first(middle), (d + 1) % dimension_);
    build(range.subspan(middle + 1), (d + 1) % dimension_);
  }

  void find(const Bounds& box, std::span<const Size> range, int d, std::vector<Size>& found) const {
    if (range.empty()) return;
    const std::size_t middle = range.size() / 2;
    const Point& x = points_[range[middle]];
    const auto within = [&](int c) { return box.lower[c] <= x[c] && x[c] <= box.upper[c]; };
    if (within(0) && within(1) && within(2)) found.push_back(range[middle]);
    if (box.lower[d] <= x[d]) find(box, range.first(middle), (d + 1) % dimension_, found);
    if (box.upper[d] >= x[d]) find(box, range.subspan(middle + 1), (d + 1) % dimension_, found);
  }

  const std::vector<Point>& points_;
  int dimension_;
  std::vector<Size> order_;
};

// The map of one element, padded with the identity to three dimensions.
struct ElementMap {
  const internal::Element& element;
  int dimension;
  std::span<const double> places;  // Of the nodes in the reference cell.
  std::span<const double> nodes;

  Bounds bounds() const {
    Bounds box;
    for (int d = 0; d < dimension; ++d) {
      box.lower[d] = box.upper[d] = nodes[d];
      for (std::size_t at = d; at < nodes.size(); at += dimension) {
        box.lower[d] = std::min(box.lower[d], nodes[at]);
        box.upper[d] = std::max(box.upper[d], nodes[at]);
      }
    }
    return box;
  }

  // Returns the image of `reference` minus the target, and sets the Jacobian's columns there.
  Point offset(const Point& reference, const Point& target, std::array<Point, 3>& columns) const {
    Point residual{};
    columns = {};
    for (int d = dimension; d < 3; ++d) columns[d][d] = 1;
    const auto add = element.cell().is_product ? &ElementMap::add_products : &ElementMap::add_dense;
    (this->*add)(std::span(reference).first(dimension), target, residual, columns);
    return residual;
  }

  void add_products(std::span<const double> reference, const Point& target, Point& residual,
                    std::array<Point, 3>& columns) const {
    const BasisTable table = element.line().at(reference);
    for (int n = 0; n < element.size(); ++n) {
      const auto at = internal::digits(n, table.functions);
      Point value{1, 1, 1}, slope{};
      for (int d = 0; d < dimension; ++d) {
        value[d] = table.values[d * table.functions + at[d]];
        slope[d] = table.derivatives[d * table.functions + at[d]];
      }
      for (int c = 0; c < dimension; ++c) {
        const double x = nodes[n * dimension + c] - target[c];
        residual[c] += x * value[0] * value[1] * value[2];
        for (int d = 0; d < dimension; ++d) columns[d][c] += x * slope[d] * value[(d + 1) % 3] * value[(d + 2) % 3];
      }
    }
  }

  void add_dense(std::span<const double> reference, const Point& target, Point& residual,
                 std::array<Point, 3>& columns) const {
    const internal::CellTable table = element.at(reference);
    for (int n = 0; n < element.size(); ++n) {
      for (int c = 0; c < dimension; ++c) {
        const double x = nodes[n * dimension + c] - target[c];
        residual[c] += x * table.at(0, 0, n);
        for (int d = 0; d < dimension; ++d) columns[d][c] += x * table.at(0, 1 + d, n);
      }
    }
  }

  Preimage invert_from(const Point& start, const Point& target) const {
    return internal::invert_map(
        start,
        [&](const Point& reference, std::array<Point, 3>& columns) { return offset(reference, target, columns); },
        [&](const Point& reference) { return element.cell().clamped(reference); });
  }

  // In a curved element Newton's method may get stuck on the boundary when started at the centre. It then starts again
  // just inside the node that is nearest to the target.
  Preimage invert(const Point& target, double close_enough) const {
    const Point centre = element.cell().centre();
    const Preimage from_centre = invert_from(centre, target);
    if (from_centre.distance <= close_enough) return from_centre;
    std::pair nearest{infinity, 0};
    for (int n = 0; n < std::ssize(nodes) / dimension; ++n) {
      double square = 0;
      for (int c = 0; c < dimension; ++c) square += std::pow(nodes[n * dimension + c] - target[c], 2);
      nearest = std::min(nearest, {square, n});
    }
    constexpr double just_inside = 0.9;
    Point start{};
    for (int d = 0; d < dimension; ++d)
      start[d] = centre[d] + just_inside * (places[nearest.second * dimension + d] - centre[d]);
    return std::ranges::min(from_centre, invert_from(start, target), {}, &Preimage::distance);
  }
};

// The best of this rank's elements for each point. Its distance is 0 if the point is inside but for rounding.
struct NearestElements {
  std::vector<Location> locations;
  std::vector<double> distances;
};

NearestElements search(const Mesh& mesh, const std::vector<Index>& elements_by_id, const std::vector<Point>& points) {
  const int dimension = mesh.dimension();
  const bool is_curved = mesh.geometry_degree() > 1;
  // As shares of an element's size: how far outside it a point may lie, and how far it may bulge past its nodes' box.
  const double reach = is_curved ? 1e-3 : 1e-6, bulge = is_curved ? 0.25 : reach;
  const internal::MeshData& data = mesh.data();
  const auto geometry = data.geometry();
  const internal::PerCell places(data.cells, [&](const auto& cell) { return geometry[cell.kind].nodes(); });
  const PointTree tree(points, dimension);
  NearestElements best{std::vector<Location>(points.size()), std::vector(points.size(), infinity)};
  std::vector<Size> near;
  for (const Index e : elements_by_id) {
    const ElementMap map{geometry[data.kind(e)], dimension, places[data.kind(e)], mesh.nodes(e)};
    Bounds box = map.bounds();
    double size = 0, magnitude = 0;
    for (int d = 0; d < dimension; ++d) {
      size = std::max(size, box.upper[d] - box.lower[d]);
      magnitude = std::max(magnitude, std::abs(box.lower[d]));
    }
    for (int d = 0; d < dimension; ++d) {
      box.lower[d] -= bulge * size;
      box.upper[d] += bulge * size;
    }
    near.clear();
    tree.find(box, near);
    const double rounding = internal::map_rounding(size, magnitude);
    for (const Size p : near) {
      if (best.distances[p] == 0) continue;
      const auto [reference, distance] = map.invert(points[p], rounding);
      if (distance > reach * size + rounding || distance >= best.distances[p]) continue;
      best.distances[p] = distance <= rounding ? 0 : distance;
      best.locations[p] = {.element = e, .reference = reference};
    }
  }
  return best;
}

[[noreturn]] void report_outside(const Mesh& mesh, const Point& point) {
  const auto text = [&](const Point& x) { return internal::format_point(std::span(x).first(mesh.dimension())); };
  const Bounds box = bounding_box(mesh);
  throw InputError("The point {} lies outside the mesh, whose bounding box is {} to {}.", text(point), text(box.lower),
                   text(box.upper));
}

std::vector<Point> as_points(const Mesh& mesh, std::span<const double> coordinates) {
  const std::size_t dimension = mesh.dimension();
  if (coordinates.size() % dimension != 0) {
    throw InputError("Points in this mesh have {} coordinates each, but {} were given.", dimension, coordinates.size());
  }
  std::vector<Point> points(coordinates.size() / dimension);
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    points[i / dimension][i % dimension] = coordinates[i];
    if (!std::isfinite(coordinates[i])) throw InputError("A point has the coordinate {}.", coordinates[i]);
  }
  return points;
}

// A point that none of the elements holds gets rank -1.
std::vector<Location> locate_among(const Mesh& mesh, const std::vector<Index>& elements_by_id,
                                   const std::vector<Point>& points) {
  const Communicator& comm = mesh.communicator();
  if (points.empty()) return {};
  auto [locations, distances] = search(mesh, elements_by_id, points);

  // The nearest element wins, then the lowest id. Reducing id * ranks + rank finds the winner's rank as well.
  std::vector<double> least = distances;
  comm.reduce<double>(least, MPI_MIN);
  std::vector<Size> winners(points.size(), std::numeric_limits<Size>::max());
  for (std::size_t p = 0; p < points.size(); ++p) {
    if (least[p] == infinity) continue;
    if (distances[p] == least[p]) winners[p] = mesh.element_ids()[locations[p].element] * comm.size() + comm.rank();
  }
  comm.reduce<Size>(winners, MPI_MIN);
  for (std::size_t p = 0; p < points.size(); ++p) {
    const int rank = least[p] == infinity ? -1 : static_cast<int>(winners[p] % comm.size());
    if (rank != comm.rank()) locations[p] = {};
    locations[p].rank = rank;
  }
  return locations;
}

}  // namespace

std::vector<Location> locate(const Mesh& mesh, std::span<const double> coordinates) {
  const std::vector<Point> points = as_points(mesh, coordinates);
  std::vector<Location> locations = locate_among(mesh, mesh.data().by_id(), points);
  for (std::size_t p = 0; p < points.size(); ++p) {
    if (locations[p].rank < 0) report_outside(mesh, points[p]);
  }
  return locations;
}

std::optional<Location> locate_in(const Mesh& mesh, const Group& region, std::span<const double> point) {
  std::vector<Index> elements;
  elements.reserve(region.parts.size());
  for (const ElementPart& part : region.parts) elements.push_back(part.element);
  std::ranges::sort(elements, {}, [&](Index e) { return mesh.element_ids()[e]; });
  const Location found = locate_among(mesh, elements, as_points(mesh, point)).at(0);
  return found.rank < 0 ? std::nullopt : std::optional(found);
}

}  // namespace kiln
