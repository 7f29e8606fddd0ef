#include "kiln/mesh/topology/cracks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "kiln/core/threads.hpp"

namespace kiln::internal {
namespace {

using Point = std::array<double, 3>;

// Faces touch if they are nearer than this share of their elements' shortest edge.
constexpr double nearness = 1e-4;

Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double length(const Point& a) { return std::sqrt(dot(a, a)); }

struct OuterFace {
  // s and t run from 0 to 1.
  Point at(double s, double t) const {
    Point x{};
    for (int d = 0; d < 3; ++d) {
      x[d] = std::lerp(std::lerp(corners[0][d], corners[1][d], s), std::lerp(corners[2][d], corners[3][d], s), t);
    }
    return x;
  }

  // By Gauss-Newton steps that stay on the face.
  double distance_to(const Point& x) const {
    double s = 0.5, t = 0.5;
    for (int step = 0; step < 8; ++step) {
      const Point miss = x - at(s, t), u = at(1, t) - at(0, t), v = at(s, 1) - at(s, 0);
      // A direction that the face lacks takes no step.
      const double uu = dot(u, u) > 0 ? dot(u, u) : 1, vv = dot(v, v) > 0 ? dot(v, v) : 1, uv = dot(u, v);
      const double determinant = uu * vv - uv * uv;
      if (!(determinant > 0)) break;
      s = std::clamp(s + (vv * dot(u, miss) - uv * dot(v, miss)) / determinant, 0.0, 1.0);
      t = std::clamp(t + (uu * dot(v, miss) - uv * dot(u, miss)) / determinant, 0.0, 1.0);
    }
    return length(x - at(s, t));
  }

  std::array<Point, 4> corners;  // A face with fewer repeats its own.
  Point middle;
  double tolerance;
  Index element;
  Key vertices;
};

// `number` counts through the cell's faces.
OuterFace face_of(const WholeMesh& whole, Index element, int number) {
  const CellType& cell = whole.cell(element);
  const auto corner = [&](int c) {
    Point x{};
    std::copy_n(&whole.nodes_of(element)[cell.corner_node(c, whole.geometry_degree) * cell.dimension], cell.dimension,
                x.begin());
    return x;
  };
  OuterFace face{.tolerance = std::numeric_limits<double>::infinity(),
                 .element = element,
                 .vertices = canonical_form(entity_corners(cell, whole.corners_of(element), cell.faces[number])).key};
  const std::vector<int>& own = cell.entities[cell.faces[number]].corners;
  for (const CellType::Entity& edge : cell.entities) {
    if (edge.dimension != 1 || std::ranges::find_first_of(edge.corners, own) == edge.corners.end()) continue;
    face.tolerance = std::min(face.tolerance, nearness * length(corner(edge.corners[0]) - corner(edge.corners[1])));
  }
  for (std::size_t c = 0; c < 4; ++c) face.corners[c] = corner(own[c % own.size()]);
  if (own.size() == 3) face.corners[3] = face.corners[2];
  face.middle = face.at(0.5, 0.5);
  return face;
}

// The lower and upper corner of a box round all that may touch the face.
std::pair<Point, Point> reach_of(const OuterFace& face) {
  Point lower{}, upper{};
  for (int d = 0; d < 3; ++d) {
    const auto [least, most] = std::ranges::minmax(face.corners, {}, [&](const Point& x) { return x[d]; });
    lower[d] = least[d] - face.tolerance;
    upper[d] = most[d] + face.tolerance;
  }
  return {lower, upper};
}

// Makes a k-d tree of the faces' middles, with its root halfway along.
void sort_into_tree(std::span<OuterFace> faces, int axis, int dimension) {
  if (faces.size() < 2) return;
  const std::size_t half = faces.size() / 2;
  std::ranges::nth_element(faces, faces.begin() + half, {}, [&](const OuterFace& face) { return face.middle[axis]; });
  sort_into_tree(faces.first(half), (axis + 1) % dimension, dimension);
  sort_into_tree(faces.subspan(half + 1), (axis + 1) % dimension, dimension);
}

// Visits the faces whose middles lie in the box.
void search(std::span<const OuterFace> faces, int axis, int dimension, const Point& lower, const Point& upper,
            const auto& visit) {
  if (faces.empty()) return;
  const std::size_t half = faces.size() / 2;
  const Point& x = faces[half].middle;
  if (std::ranges::equal(lower, x, std::less_equal{}) && std::ranges::equal(x, upper, std::less_equal{}))
    visit(faces[half]);
  if (lower[axis] <= x[axis]) search(faces.first(half), (axis + 1) % dimension, dimension, lower, upper, visit);
  if (upper[axis] >= x[axis]) search(faces.subspan(half + 1), (axis + 1) % dimension, dimension, lower, upper, visit);
}

using Touch = std::pair<const OuterFace*, const OuterFace*>;

// Triangles on three corners of a quadrilateral. If that is not flat, they lie too far from it to touch.
std::vector<Touch> triangles_on_quadrilaterals(const std::vector<OuterFace>& faces) {
  std::map<Key, const OuterFace*> halves;
  for (const OuterFace& face : faces) {
    for (int left_out = 0; face.vertices[3] >= 0 && left_out < 4; ++left_out) {
      Key half = face.vertices;
      half[left_out] = half[3];
      half[3] = -1;
      halves[canonical_form(half).key] = &face;
    }
  }
  std::vector<Touch> touches;
  for (const OuterFace& face : faces) {
    if (const auto found = halves.find(face.vertices); found != halves.end())
      touches.emplace_back(found->second, &face);
  }
  return touches;
}

}  // namespace

std::vector<Crack> find_cracks(const WholeMesh& whole, const Neighbours& neighbours) {
  std::vector<OuterFace> faces;
  for (Index e = 0; e < whole.elements(); ++e) {
    for (int f = 0; f < std::ssize(whole.cell(e).faces); ++f) {
      if (neighbours[e][f] < 0) faces.push_back(face_of(whole, e, f));
    }
  }
  sort_into_tree(faces, 0, whole.dimension);

  const auto of_piece = [&](Size begin, Size end) {
    std::vector<Touch> touches;
    for (const OuterFace& face : std::span(faces).subspan(begin, end - begin)) {
      const auto [lower, upper] = reach_of(face);
      search(faces, 0, whole.dimension, lower, upper, [&](const OuterFace& other) {
        if (whole.labels[face.element] == whole.labels[other.element]) return;
        if (face.distance_to(other.middle) > std::min(face.tolerance, other.tolerance)) return;
        touches.emplace_back(&face, &other);
      });
    }
    return touches;
  };
  std::vector<std::vector<Touch>> all = results_of_ranges("cracks", std::ssize(faces), of_piece);
  if (!whole.cells.are_products()) all.push_back(triangles_on_quadrilaterals(faces));
  std::vector<Crack> cracks;
  std::vector<bool> is_listed(faces.size());
  for (const std::vector<Touch>& touches : all) {
    for (const auto& [face, other] : touches) {
      if (is_listed[other - faces.data()]) continue;
      is_listed[other - faces.data()] = true;
      const auto [first, second] = std::minmax(whole.labels[face->element], whole.labels[other->element]);
      cracks.push_back({other->middle, first, second});
    }
  }
  std::ranges::sort(cracks, {}, &Crack::place);
  return cracks;
}

}  // namespace kiln::internal
