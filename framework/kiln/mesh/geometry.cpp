#include "kiln/mesh/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/topology/key_table.hpp"
#include "kiln/mesh/topology/link_turns.hpp"
#include "kiln/mesh/topology/numbering.hpp"

namespace kiln {
namespace {

using internal::MeshData;
using internal::mix;

void map_in_batches(const PointMap& map, int dimension, std::span<double> points) {
  constexpr std::size_t points_per_batch = 1024;
  const std::size_t batch = points_per_batch * dimension;
  for (std::size_t at = 0; at < points.size(); at += batch)
    map(points.subspan(at, std::min(batch, points.size() - at)));
}

// Maps each node once, however many elements share it.
void move_shared_nodes(const Mesh& mesh, const PointMap& map, MeshData& data) {
  const Size dimension = data.dimension;
  const internal::Numbering numbering = internal::number_nodes(mesh, data.geometry_degree);
  std::vector<double> points;
  data.comm.agree([&] {
    const std::vector<double> coordinates = node_coordinates(mesh, data.geometry_degree, numbering);
    points.reserve((Size{numbering.owned} + numbering.ghosts) * dimension);
    for (Index n = 0; n < numbering.owned; ++n) {
      for (Size d = 0; d < dimension; ++d) points.push_back(coordinates[d * numbering.owned + n]);
    }
    map_in_batches(map, data.dimension, points);
  });
  append_ghost_values(data.comm, numbering.halo, dimension, points);
  double* nodes = data.nodes.all().data();
  internal::parallel_for("moved nodes", std::ssize(numbering.element_nodes), [&](Size n) {
    for (Size d = 0; d < dimension; ++d) nodes[n * dimension + d] = points[numbering.element_nodes[n] * dimension + d];
  });
}

void move_each_element(const Mesh& mesh, const PointMap& map, MeshData& data) {
  const auto to_nodes = mesh.data().geometry_to_nodes(data.geometry_degree);
  std::vector<double> work;
  for (Index e = 0; e < data.elements; ++e) {
    to_nodes[data.kind(e)].apply(data.dimension, mesh.nodes(e).data(), data.nodes[e].data(), work);
    internal::pad_row(data.nodes[e], to_nodes[data.kind(e)].points(), data.dimension);
  }
  data.comm.agree([&] { map_in_batches(map, data.dimension, data.nodes.all()); });
}

}  // namespace

Mesh moved(const Mesh& mesh, int geometry_degree, const PointMap& map) {
  const internal::CellType& largest = mesh.data().cells.largest();
  internal::require_memory(mesh.communicator(), largest, geometry_degree, mesh.elements());
  auto data = std::make_shared<MeshData>(mesh.data());
  data->geometry_degree = geometry_degree;
  data->source += " after the map";
  data->comm.agree(
      [&] { data->nodes = {data->elements, largest.node_count(geometry_degree) * data->dimension, "element nodes"}; });
  (data->is_periodic ? move_each_element : move_shared_nodes)(mesh, map, *data);
  require_positive_jacobians(*data, geometry_degree + 1);
  if (data->is_periodic && has_stale_turns(*data)) {
    data->vector_refusal =
        "the map changes how the periodic sides are rotated against each other. Make the mesh in Gmsh, with a link "
        "that states the rotation.";
  }
  return Mesh(data);
}

namespace {

// Meshes from CAD miss the axis by a little, so it is as wide as a small share of an element's shortest edge.
Group axis_of(const Mesh& mesh) {
  constexpr double share = 1e-4;
  Group axis{.name = axis_group, .number = -1, .is_node_set = true};
  for (Index e = 0; e < mesh.elements(); ++e) {
    const internal::CellType& cell = mesh.data().cell(e);
    const auto place = [&](int corner) {
      return &mesh.nodes(e)[Size{2} * cell.corner_node(corner, mesh.geometry_degree())];
    };
    double shortest = std::numeric_limits<double>::infinity();
    for (const int edge : cell.entities_of_dimension(1)) {
      const double *from = place(cell.entities[edge].corners[0]), *to = place(cell.entities[edge].corners[1]);
      shortest = std::min(shortest, std::hypot(to[0] - from[0], to[1] - from[1]));
    }
    const auto is_on_axis = [&](int entity) {
      return std::ranges::all_of(cell.entities[entity].corners, [&](int c) { return place(c)[0] < share * shortest; });
    };
    for (const int dimension : {0, 1}) {
      for (const int entity : cell.entities_of_dimension(dimension)) {
        if (is_on_axis(entity)) axis.parts.push_back({e, entity});
      }
    }
  }
  return axis;
}

}  // namespace

Mesh revolved(const Mesh& mesh) {
  if (mesh.dimension() == 3) throw InputError("an axisymmetric mesh has 1 or 2 dimensions, with x as the radius.");
  if (!mesh.data().turns.empty()) throw InputError("an axisymmetric mesh cannot have a periodic link that rotates.");
  const Bounds box = bounding_box(mesh);
  constexpr double round_off = 1e-9;
  if (box.lower[0] < -round_off * box.upper[0]) {
    throw InputError(
        "x is the radius of an axisymmetric mesh, but this one reaches x = {}. Mesh only the half with x >= 0.",
        box.lower[0]);
  }
  auto data = std::make_shared<MeshData>(mesh.data());
  if (mesh.dimension() == 2 && !data->is_revolved) data->groups.push_back(axis_of(mesh));
  data->is_revolved = true;
  return Mesh(data);
}

bool is_revolved(const Mesh& mesh) { return mesh.data().is_revolved; }

Bounds bounding_box(const Mesh& mesh) {
  const int dimension = mesh.dimension();
  const std::span<const double> nodes = mesh.data().nodes.all();
  Bounds bounds;
  std::fill_n(bounds.lower.begin(), dimension, std::numeric_limits<double>::infinity());
  std::fill_n(bounds.upper.begin(), dimension, -std::numeric_limits<double>::infinity());
  const auto of_piece = [&](Size begin, Size end) {
    Bounds piece;
    for (int d = 0; d < dimension; ++d) {
      double lower = bounds.lower[d], upper = bounds.upper[d];
      for (Size n = begin; n < end; ++n) {
        lower = std::min(lower, nodes[n * dimension + d]);
        upper = std::max(upper, nodes[n * dimension + d]);
      }
      piece.lower[d] = lower;
      piece.upper[d] = upper;
    }
    return piece;
  };
  for (const Bounds& piece : internal::results_of_ranges("bounds", std::ssize(nodes) / dimension, of_piece)) {
    for (int d = 0; d < dimension; ++d) {
      bounds.lower[d] = std::min(bounds.lower[d], piece.lower[d]);
      bounds.upper[d] = std::max(bounds.upper[d], piece.upper[d]);
    }
  }
  mesh.communicator().reduce<double>(bounds.lower, MPI_MIN);
  mesh.communicator().reduce<double>(bounds.upper, MPI_MAX);
  return bounds;
}

std::uint64_t fingerprint(const Mesh& mesh) {
  // Coordinates are rounded to about 1e-7 of the mesh's size, so that round-off does not change the hash. That fails
  // for values on the edge between two roundings, where round numbers would often lie: two arbitrary constants move
  // them off. Checkpoints store the hash, so none of this may change.
  constexpr int kept_bits = 23;
  constexpr double size_factor = 1.2345, coordinate_shift = 0.4321;
  const Bounds bounds = bounding_box(mesh);
  double size = 0;
  for (int d = 0; d < 3; ++d) size = std::max(size, bounds.upper[d] - bounds.lower[d]);
  const int exponent = std::ilogb(size_factor * size) - kept_bits;
  const double scale = std::ldexp(1.0, -exponent);

  std::array<Size, 2> halves{};  // Sums of 32 bits each, which cannot overflow on a rank.
  for (Index e = 0; e < mesh.elements(); ++e) {
    std::uint64_t hash = mix(mix(exponent, mesh.element_ids()[e]), mesh.owned_entities(e));
    for (const double x : mesh.nodes(e)) hash = mix(hash, static_cast<Size>(std::floor(x * scale + coordinate_shift)));
    halves[0] += static_cast<Size>(hash >> 32);
    halves[1] += static_cast<std::uint32_t>(hash);
  }
  for (Size& half : halves) half = static_cast<std::uint32_t>(half);
  mesh.communicator().reduce<Size>(halves, MPI_SUM);
  return static_cast<std::uint64_t>(halves[0]) << 32 | static_cast<std::uint32_t>(halves[1]);
}

}  // namespace kiln
