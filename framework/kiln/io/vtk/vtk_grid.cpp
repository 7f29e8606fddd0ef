#include "kiln/io/vtk/vtk_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/split_numbering.hpp"

namespace kiln::internal {
namespace {

// VTK lists a cell's points entity by entity, with x fastest in each. A hexahedron's upright edges stand as in VTK 9:
// the VTKHDF reader, unlike the XML one, never converts from the older order.
std::vector<int> vtk_order(int dimension, const Lattice& lattice) {
  // For each dimension, in the numbers of ElementPart: the vertices, edges and faces, and then the inside.
  const std::array<std::vector<int>, 3> entity_order{{
      {0, 2, 1},
      {0, 2, 8, 6, 1, 5, 7, 3, 4},
      {0, 2, 8, 6, 18, 20, 26, 24, 1, 5, 7, 3, 19, 23, 25, 21, 9, 11, 17, 15, 12, 14, 10, 16, 4, 22, 13},
  }};
  std::vector<int> order;
  for (const int entity : entity_order[dimension - 1]) {
    for (int n = 0; n < lattice.size(); ++n) {
      if (lattice.entity(n) == entity) order.push_back(n);
    }
  }
  return order;
}

// [element]: the sum of the counts of all elements with a lower global id.
std::vector<Size> counts_before(const Communicator& ranks, const Redistribution& elements,
                                const std::vector<Size>& counts) {
  std::vector<Size> slab = elements.to_slab(counts, 1);
  std::exclusive_scan(slab.begin(), slab.end(), slab.begin(), ranks.sum_before(std::reduce(slab.begin(), slab.end())));
  return elements.from_slab(slab, 1);
}

void merge_into(std::vector<Size>& sorted, const std::vector<Size>& more) {
  const auto middle = sorted.insert(sorted.end(), more.begin(), more.end());
  std::inplace_merge(sorted.begin(), middle, sorted.end());
}

double distance(const double* a, const double* b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

}  // namespace

VtkGrid::VtkGrid(const Space& space, const std::vector<Size>& parts)
    : space_(space),
      degree_(std::max(space.degree(), space.mesh().geometry_degree())),
      elements_(space.mesh().communicator(), space.mesh().global_elements(), space.mesh().element_ids()) {
  const Mesh& mesh = space.mesh();
  const Communicator& ranks = mesh.communicator();
  const Numbering finer = degree_ == space.degree() ? Numbering{} : number_nodes(mesh, degree_);
  const Numbering& numbering = degree_ == space.degree() ? space.numbering() : finer;
  const Lattice lattice(mesh.dimension(), degree_);
  const int per_cell = points_per_cell();

  std::vector<GlobalIndex> ids(numbering.element_nodes.size());
  for (CellPoint point = 0; point < std::ssize(ids); ++point) {
    ids[point] = numbering.global_ids[numbering.element_nodes[point]];
    if ((mesh.owned_entities(point / per_cell) >> lattice.entity(point % per_cell) & 1) != 0) sources_.push_back(point);
  }

  const std::vector<CellPoint> copies = points_across_seams(numbering, sources_);
  std::vector<Size> next_copy(mesh.elements());
  for (const CellPoint point : copies) ++next_copy[point / per_cell];
  next_copy = counts_before(ranks, elements_, next_copy);
  for (const CellPoint point : copies) ids[point] = numbering.global + next_copy[point / per_cell]++;
  merge_into(sources_, copies);
  if (ranks.any(!parts.empty())) {
    std::vector<CellPoint> across;
    std::ranges::set_difference(across_borders(mesh, degree_, numbering, parts), copies, std::back_inserter(across));
    merge_into(sources_, number_border_copies(across, parts, ranks.sum<Size>(std::ssize(sources_)), ids));
  }

  std::vector<GlobalIndex> source_ids(sources_.size());
  std::ranges::transform(sources_, source_ids.begin(), [&](CellPoint point) { return ids[point]; });
  points_.emplace(ranks, ranks.sum<Size>(std::ssize(sources_)), source_ids);
  positions_ = points_->to_slab(locate(sources_), 3);

  const std::vector<int> order = vtk_order(mesh.dimension(), lattice);
  std::vector<GlobalIndex> ordered(ids.size());
  for (CellPoint first = 0; first < std::ssize(ids); first += per_cell) {
    for (int n = 0; n < per_cell; ++n) ordered[first + n] = ids[first + order[n]];
  }
  connectivity_ = elements_.to_slab(ordered, per_cell);
}

std::uint8_t VtkGrid::cell_type() const {
  constexpr std::uint8_t curve = 68, quadrilateral = 70, hexahedron = 72;
  return std::array{curve, quadrilateral, hexahedron}[space_.dimension() - 1];
}

std::vector<double> VtkGrid::sample(const Space& space, const Vector& field, const std::vector<int>& columns,
                                    int width) const {
  const Numbering& numbering = space.numbering();
  const std::vector<double> values = space.with_ghosts(field);
  const Size nodes = power(space_.degree() + 1, space_.dimension()), stride = Size{numbering.owned} + numbering.ghosts;
  const auto gather = [&](Index element, std::vector<double>& to) {
    for (Size n = 0; n < nodes; ++n) {
      const Index node = numbering.element_nodes[element * nodes + n];
      for (Size c = 0; c < std::ssize(columns); ++c) to[n * width + columns[c]] = values[c * stride + node];
    }
  };
  return points_->to_slab(evaluate(sources_, space_.degree(), width, gather), width);
}

std::vector<double> VtkGrid::evaluate(const std::vector<CellPoint>& cell_points, int degree, int width,
                                      const ElementValues& get) const {
  std::vector<double> even(degree_ + 1);
  for (int i = 0; i <= degree_; ++i) even[i] = (2.0 * i - degree_) / degree_;
  const BasisTable table = Basis::lobatto(degree).at(even);
  const Size per_cell = points_per_cell();

  std::vector<double> at_nodes(power(degree + 1, space_.dimension()) * width), at_points(per_cell * width), work;
  std::vector<double> result(cell_points.size() * width);
  for (std::size_t i = 0; i < cell_points.size(); ++i) {
    if (const Size element = cell_points[i] / per_cell; i == 0 || element != cell_points[i - 1] / per_cell) {
      get(static_cast<Index>(element), at_nodes);
      interpolate(table, space_.dimension(), width, at_nodes.data(), at_points.data(), work);
    }
    std::copy_n(&at_points[cell_points[i] % per_cell * width], width, &result[i * width]);
  }
  return result;
}

std::vector<double> VtkGrid::locate(const std::vector<CellPoint>& cell_points) const {
  const Mesh& mesh = space_.mesh();
  const int dimension = mesh.dimension();
  return evaluate(cell_points, mesh.geometry_degree(), 3, [&](Index element, std::vector<double>& to) {
    const std::span<const double> nodes = mesh.nodes(element);
    for (std::size_t i = 0; i < nodes.size(); ++i) to[i / dimension * 3 + i % dimension] = nodes[i];
  });
}

// The cell points at which a periodic node lies elsewhere than in the element that owns it. `owned` has the cell point
// of each of this rank's nodes.
std::vector<VtkGrid::CellPoint> VtkGrid::points_across_seams(const Numbering& numbering,
                                                             const std::vector<CellPoint>& owned) const {
  if (!space_.mesh().data().is_periodic) return {};
  std::vector<double> in_owner = locate(owned);
  append_ghost_values(space_.mesh().communicator(), numbering.halo, 3, in_owner);

  std::vector<CellPoint> all(numbering.element_nodes.size()), displaced;
  std::iota(all.begin(), all.end(), 0);
  constexpr double relative_tolerance = 1e-6;
  const std::vector<double> here = locate(all);
  for (const CellPoint point : all) {
    const CellPoint corner = point - point % points_per_cell();
    const double edge = distance(&here[3 * corner], &here[3 * (corner + 1)]);
    if (distance(&here[3 * point], &in_owner[Size{3} * numbering.element_nodes[point]]) > relative_tolerance * edge) {
      displaced.push_back(point);
    }
  }
  return displaced;
}

// Replaces the ids of the cell points that lie across a border by those of their part's copies, counting from `first`.
// Returns the cell points that give the copies their values: those in the element with the lowest id.
std::vector<VtkGrid::CellPoint> VtkGrid::number_border_copies(const std::vector<CellPoint>& across,
                                                              const std::vector<Size>& parts, GlobalIndex first,
                                                              std::vector<GlobalIndex>& ids) const {
  struct Use {
    GlobalIndex id;
    Size part;
    GlobalIndex element;
    CellPoint point;
    bool is_source;
  };
  // All uses of a node meet on one rank.
  const Communicator& ranks = space_.mesh().communicator();
  const Size share = divide_up(first, ranks.size());
  std::vector<std::vector<Use>> uses(ranks.size());
  for (const CellPoint point : across) {
    const Size element = point / points_per_cell();
    uses[ids[point] / share].push_back({ids[point], parts[element], space_.mesh().element_ids()[element], point});
  }
  uses = ranks.all_to_all(uses);
  std::vector<Use*> sorted;
  for (auto& from_rank : uses) {
    for (Use& use : from_rank) sorted.push_back(&use);
  }
  std::ranges::sort(sorted, {}, [](const Use* use) { return std::tuple(use->id, use->part, use->element); });
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    sorted[i]->is_source = i == 0 || sorted[i]->id != sorted[i - 1]->id || sorted[i]->part != sorted[i - 1]->part;
  }
  GlobalIndex next = first + ranks.sum_before(std::ranges::count_if(sorted, &Use::is_source));
  for (Use* use : sorted) use->id = use->is_source ? next++ : next - 1;

  std::vector<CellPoint> sources;
  for (const auto& from_rank : ranks.all_to_all(uses)) {
    for (const Use& use : from_rank) {
      ids[use.point] = use.id;
      if (use.is_source) sources.push_back(use.point);
    }
  }
  std::ranges::sort(sources);
  return sources;
}

}  // namespace kiln::internal
