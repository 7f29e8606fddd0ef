#include "kiln/io/vtk/vtk_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/threads.hpp"
#include "kiln/io/vtk/vtk_cell.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/split_numbering.hpp"

namespace kiln::internal {
namespace {

// [element]: the sum of the counts of all elements with a lower global id.
std::vector<Size> counts_before(const Communicator& ranks, const Redistribution& elements,
                                const std::vector<Size>& counts) {
  std::vector<Size> slab = elements.to_slab(counts, 1);
  std::exclusive_scan(slab.begin(), slab.end(), slab.begin(), ranks.sum_before(std::reduce(slab.begin(), slab.end())));
  return elements.from_slab(slab, 1);
}

template <class T>
HostRows<T> rows_on_all(const Communicator& ranks, Size rows, Size width) {
  HostRows<T> made;
  ranks.agree([&] { made = {rows, width, "result's points and cells"}; });
  return made;
}

// [own node]: its cell point in the element that owns it. These ascend.
HostRows<Size> points_of_nodes(const Mesh& mesh, int degree, const Numbering& numbering) {
  const Lattice lattice(*mesh.data().cell, degree);
  HostRows<Size> points = rows_on_all<Size>(mesh.communicator(), numbering.owned, 1);
  parallel_for("result points", mesh.elements(), [&, size = lattice.size(), to = points.all()](Size e) {
    const std::uint32_t owned = mesh.owned_entities(static_cast<Index>(e));
    for (int n = 0; n < size; ++n) {
      if ((owned >> lattice.entity(n) & 1) != 0) to[numbering.element_nodes[e * size + n]] = e * size + n;
    }
  });
  return points;
}

double distance(const double* a, const double* b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

}  // namespace

VtkGrid::VtkGrid(const Space& space, const std::vector<Size>& parts, const std::vector<Size>& regions)
    : space_(space),
      degree_(std::max(space.degree(), space.mesh().geometry_degree())),
      per_cell_(space.mesh().data().cell->node_count(degree_)),
      elements_(space.mesh().communicator(), space.mesh().global_elements(), space.mesh().element_ids()),
      regions_(elements_.to_slab(regions, 1)) {
  const Numbering finer = degree_ == space.degree() ? Numbering{} : number_nodes(space.mesh(), degree_);
  const Numbering& numbering = degree_ == space.degree() ? space.numbering() : finer;
  sources_ = points_of_nodes(space.mesh(), degree_, numbering);
  const std::vector<Copy> copies = copies_for(numbering, parts);
  list_points(numbering, copies);
  list_cells(numbering, copies);
}

std::vector<Hdf5Table> VtkGrid::tables() const {
  const Slab one = Slab::of(space_.mesh().communicator(), 1);
  const Slab& cells = elements_.slab();
  return {
      {"VTKHDF/NumberOfPoints", one, 1, std::span(&points().total, 1)},
      {"VTKHDF/NumberOfCells", one, 1, std::span(&cells.total, 1)},
      {"VTKHDF/NumberOfConnectivityIds", one, 1, std::span(&entries_.total, 1)},
      {"VTKHDF/Points", points(), 3, positions_.all()},
      {"VTKHDF/Types", cells, 1, types_},
      {"VTKHDF/Offsets", ends_, 1, offsets_},
      {"VTKHDF/Connectivity", entries_, 1, connectivity_.all()},
      {"VTKHDF/CellData/region", cells, 1, regions_},
  };
}

void VtkGrid::sample(const Space& space, const Vector& field, const Columns& columns, std::span<double> rows) const {
  points_->fill_slab(rows, columns.width, [&](std::span<double> listed) {
    evaluate_field(space, field, {degree_, sources_.all()}, columns, listed);
  });
}

// Adds the copies to the sources, which so far are those of the nodes.
void VtkGrid::list_points(const Numbering& numbering, const std::vector<Copy>& copies) {
  const Communicator& ranks = space_.mesh().communicator();
  std::span<const GlobalIndex> ids = std::span(numbering.global_ids).first(numbering.owned);
  HostRows<GlobalIndex> more_ids;
  if (const Size added = std::ranges::count_if(copies, &Copy::is_source); ranks.any(added > 0)) {
    const HostRows<CellPoint> of_nodes = sources_;
    sources_ = rows_on_all<CellPoint>(ranks, numbering.owned + added, 1);
    more_ids = rows_on_all<GlobalIndex>(ranks, numbering.owned + added, 1);
    Size node = 0, next = 0;
    const auto add = [&](CellPoint point, GlobalIndex id) {
      sources_[next][0] = point;
      more_ids[next++][0] = id;
    };
    const auto add_nodes_before = [&](CellPoint end) {
      for (; node < numbering.owned && of_nodes[node][0] < end; ++node) add(of_nodes[node][0], ids[node]);
    };
    for (const Copy& copy : copies) {
      add_nodes_before(copy.point);
      if (copy.is_source) add(copy.point, copy.id);
    }
    add_nodes_before(std::ssize(numbering.element_nodes));
    ids = more_ids.all();
  }
  points_.emplace(ranks, ranks.sum<Size>(std::ssize(ids)), ids);
  positions_ = rows_on_all<double>(ranks, points().rows, 3);
  points_->fill_slab(positions_.all(), 3,
                     [&](std::span<double> listed) { locate_points(space_, {degree_, sources_.all()}, listed); });
}

void VtkGrid::list_cells(const Numbering& numbering, const std::vector<Copy>& copies) {
  const Mesh& mesh = space_.mesh();
  const Slab& cells = elements_.slab();
  const std::vector<int> order = vtk_order(*mesh.data().cell, degree_);
  std::vector<int> place_of(order.size());
  for (int n = 0; n < per_cell_; ++n) place_of[order[n]] = n;
  connectivity_ = rows_on_all<GlobalIndex>(mesh.communicator(), cells.rows, per_cell_);
  elements_.fill_slab(connectivity_.all(), static_cast<int>(per_cell_), [&](std::span<GlobalIndex> ids) {
    parallel_for("result cells", mesh.elements(), [&, size = per_cell_](Size e) {
      const Index* nodes = &numbering.element_nodes[e * size];
      for (Size n = 0; n < size; ++n) ids[e * size + n] = numbering.global_ids[nodes[order[n]]];
    });
    for (const Copy& copy : copies)
      ids[copy.point / per_cell_ * per_cell_ + place_of[copy.point % per_cell_]] = copy.id;
  });

  types_.assign(cells.rows, vtk_type(*mesh.data().cell));
  entries_ = {cells.total * per_cell_, cells.first * per_cell_, cells.rows * per_cell_};
  ends_ = Slab::of(mesh.communicator(), cells.total + 1);
  offsets_.resize(ends_.rows);
  for (Size i = 0; i < ends_.rows; ++i) offsets_[i] = (ends_.first + i) * per_cell_;
}

// By ascending cell point.
std::vector<VtkGrid::Copy> VtkGrid::copies_for(const Numbering& numbering, const std::vector<Size>& parts) const {
  const Mesh& mesh = space_.mesh();
  const Communicator& ranks = mesh.communicator();
  const std::vector<CellPoint> displaced = points_across_seams(numbering);
  std::vector<Copy> copies;
  if (ranks.any(!parts.empty())) {
    std::vector<CellPoint> across;
    std::ranges::set_difference(across_borders(mesh, degree_, numbering, parts), displaced, std::back_inserter(across));
    copies = border_copies(numbering, across, parts, numbering.global + ranks.sum<Size>(std::ssize(displaced)));
  }
  std::vector<Size> next(mesh.elements());
  for (const CellPoint point : displaced) ++next[point / per_cell_];
  next = counts_before(ranks, elements_, next);
  for (const CellPoint point : displaced) copies.push_back({point, numbering.global + next[point / per_cell_]++, true});
  std::ranges::sort(copies, {}, &Copy::point);
  return copies;
}

// The cell points at which a periodic node lies elsewhere than in the element that owns it.
std::vector<VtkGrid::CellPoint> VtkGrid::points_across_seams(const Numbering& numbering) const {
  if (!space_.mesh().data().is_periodic) return {};
  const auto locate = [&](std::span<const CellPoint> points) {
    std::vector<double> positions(3 * points.size());
    locate_points(space_, {degree_, points}, positions);
    return positions;
  };
  std::vector<double> in_owner = locate(sources_.all());
  append_ghost_values(space_.mesh().communicator(), numbering.halo, 3, in_owner);

  std::vector<CellPoint> all(numbering.element_nodes.size()), displaced;
  std::iota(all.begin(), all.end(), 0);
  constexpr double relative_tolerance = 1e-6;
  const std::vector<double> here = locate(all);
  for (const CellPoint point : all) {
    const CellPoint corner = point - point % per_cell_;
    const double edge = distance(&here[3 * corner], &here[3 * (corner + 1)]);
    if (distance(&here[3 * point], &in_owner[Size{3} * numbering.element_nodes[point]]) > relative_tolerance * edge) {
      displaced.push_back(point);
    }
  }
  return displaced;
}

// Each part has one copy of a node that it sees across a border, and these count from `first`. Of the cells that share
// a copy, the one with the lowest id is its source.
std::vector<VtkGrid::Copy> VtkGrid::border_copies(const Numbering& numbering, const std::vector<CellPoint>& across,
                                                  const std::vector<Size>& parts, GlobalIndex first) const {
  struct Use : Copy {
    Size part;
    GlobalIndex element;
  };
  // All uses of a node meet on one rank.
  const Communicator& ranks = space_.mesh().communicator();
  const Size share = divide_up(first, ranks.size());
  std::vector<std::vector<Use>> uses(ranks.size());
  for (const CellPoint point : across) {
    const Size element = point / per_cell_;
    const GlobalIndex node = numbering.global_ids[numbering.element_nodes[point]];
    uses[node / share].push_back({{point, node, false}, parts[element], space_.mesh().element_ids()[element]});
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

  std::vector<Copy> copies;
  for (const auto& from_rank : ranks.all_to_all(uses)) copies.insert(copies.end(), from_rank.begin(), from_rank.end());
  return copies;
}

}  // namespace kiln::internal
