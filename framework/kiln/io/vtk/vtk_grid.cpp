#include "kiln/io/vtk/vtk_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/partition/element_values.hpp"
#include "kiln/mesh/topology/split_numbering.hpp"

namespace kiln::internal {
namespace {

template <class T>
HostRows<T> rows_on_all(const Communicator& ranks, Size rows, Size width) {
  HostRows<T> made;
  ranks.agree([&] { made = {rows, width, "result's points and cells"}; });
  return made;
}

double distance(const double* a, const double* b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

}  // namespace

VtkGrid::VtkGrid(const Space& space, const std::vector<Size>& parts, const std::vector<Size>& regions, Size pieces)
    : space_(space),
      degree_(std::max(space.degree(), space.mesh().geometry_degree())),
      cells_(vtk_cells(space.mesh().data().cells, degree_)),
      elements_(space.mesh().communicator(), space.mesh().global_elements(), space.mesh().element_ids()),
      regions_(elements_.to_slab(regions, 1)) {
  for (const VtkCell& cell : cells_) per_cell_ = std::max(per_cell_, cell.points());
  const Numbering finer = degree_ == space.degree() ? Numbering{} : number_nodes(space.mesh(), degree_);
  const Numbering& numbering = degree_ == space.degree() ? space.numbering() : finer;
  list_owned_nodes(numbering);
  const std::vector<Copy> copies = copies_for(numbering, parts);
  list_points(numbering, copies);
  list_cells(numbering, copies);
  pack_cells(std::min(pieces, space.mesh().global_elements()));
  positions_ = rows_on_all<double>(space.mesh().communicator(), points().rows, 3);
  fill_points(positions_.all(), 3,
              [&](std::span<double> mine) { locate_points(space_, listed(sources_.all()), mine); });
}

std::vector<Hdf5Table> VtkGrid::tables() const {
  const Slab& cells = elements_.slab();
  std::vector<Hdf5Table> tables = pieces_->tables();
  tables.insert(tables.end(), {{"VTKHDF/Points", points(), 3, positions_.all()},
                               {"VTKHDF/Types", cells, 1, types_},
                               {"VTKHDF/Connectivity", entries_, 1, connectivity_.all().first(entries_.rows)},
                               {"VTKHDF/CellData/region", cells, 1, regions_}});
  return tables;
}

void VtkGrid::sample(const Space& space, const Vector& field, const Columns& columns, std::span<double> rows) const {
  fill_points(rows, columns.width,
              [&](std::span<double> mine) { evaluate_field(space, field, listed(sources_.all()), columns, mine); });
}

void VtkGrid::fill_points(std::span<double> rows, int width, const std::function<void(std::span<double>)>& fill) const {
  pieces_->fill_points(rows, width, [&](std::span<double> uncut) { points_->fill_slab(uncut, width, fill); });
}

// The source of each own node is its point in the element that owns it. These ascend.
void VtkGrid::list_owned_nodes(const Numbering& numbering) {
  const MeshData& mesh = space_.mesh().data();
  const PerCell<Lattice> lattices = lattices_of(mesh.cells, degree_);
  sources_ = rows_on_all<CellPoint>(mesh.comm, numbering.owned, 1);
  parallel_for("result points", mesh.elements, [&, to = sources_.all()](Size e) {
    const Lattice& lattice = lattices[mesh.kind(e)];
    for (int n = 0; n < lattice.size(); ++n) {
      if ((mesh.owned[e][0] >> lattice.entity(n) & 1) != 0) to[numbering.of_element(e)[n]] = e * per_cell_ + n;
    }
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
    add_nodes_before(space_.mesh().elements() * per_cell_);
    ids = more_ids.all();
  }
  points_.emplace(ranks, ranks.sum<Size>(std::ssize(ids)), ids);
}

void VtkGrid::list_cells(const Numbering& numbering, const std::vector<Copy>& copies) {
  const MeshData& mesh = space_.mesh().data();
  Size width = per_cell_;
  for (const VtkCell& cell : cells_) width = std::max(width, std::ssize(cell.order()));
  connectivity_ = rows_on_all<GlobalIndex>(mesh.comm, elements_.slab().rows, width);
  elements_.fill_slab(connectivity_.all(), static_cast<int>(width), [&](std::span<GlobalIndex> rows) {
    for_ranges("result cells", mesh.elements, [&](Size begin, Size end) {
      std::vector<GlobalIndex> ids(per_cell_);
      auto copy = std::ranges::lower_bound(copies, begin * per_cell_, {}, &Copy::point);
      for (Size e = begin; e < end; ++e) {
        const VtkCell& cell = cell_of(e);
        for (Size n = 0; n < cell.nodes(); ++n) ids[n] = numbering.global_ids[numbering.of_element(e)[n]];
        for (; copy != copies.end() && copy->point < (e + 1) * per_cell_; ++copy)
          ids[copy->point % per_cell_] = copy->id;
        std::ranges::transform(cell.order(), &rows[e * width], [&](int point) { return ids[point]; });
      }
    });
  });
}

// Closes the gaps behind the slab's smaller cells.
void VtkGrid::pack_cells(Size pieces) {
  const MeshData& mesh = space_.mesh().data();
  const std::vector<CellKind> kinds =
      elements_.to_slab(std::vector(mesh.kinds.all().begin(), mesh.kinds.all().end()), 1);
  const Slab& cells = elements_.slab();
  std::vector<Size> lengths(cells.rows);
  Size end = 0;
  for (Size c = 0; c < cells.rows; ++c) {
    const VtkCell& cell = cells_[kinds[c]];
    const std::span row = connectivity_[c].first(cell.order().size());
    if (end < c * connectivity_.width()) std::ranges::copy(row, &connectivity_.all()[end]);
    end += lengths[c] = std::ssize(row);
    types_.push_back(cell.type());
  }
  entries_ = {mesh.comm.sum(end), mesh.comm.sum_before(end), end};
  pieces_.emplace(mesh.comm, pieces, cells, points_->slab(), lengths, connectivity_.all().first(end));
}

// By ascending cell point.
std::vector<VtkGrid::Copy> VtkGrid::copies_for(const Numbering& numbering, const std::vector<Size>& parts) const {
  const Mesh& mesh = space_.mesh();
  const Communicator& ranks = mesh.communicator();
  const std::vector<CellPoint> own = own_points(numbering);
  std::vector<Copy> copies;
  if (ranks.any(!parts.empty())) {
    std::vector<CellPoint> on_borders = across_borders(mesh, degree_, numbering, parts), across;
    for (Size& place : on_borders) place = place / numbering.width * per_cell_ + place % numbering.width;
    std::ranges::set_difference(on_borders, own, std::back_inserter(across));
    copies = border_copies(numbering, across, parts, numbering.global + ranks.sum<Size>(std::ssize(own)));
  }
  std::vector<Index> counts(mesh.elements());
  for (const CellPoint point : own) ++counts[point / per_cell_];
  std::vector<Size> next = counts_before(mesh.data(), counts);
  for (const CellPoint point : own) copies.push_back({point, numbering.global + next[point / per_cell_]++, true});
  std::ranges::sort(copies, {}, &Copy::point);
  return copies;
}

// Those that no other cell shares, ascending.
std::vector<VtkGrid::CellPoint> VtkGrid::own_points(const Numbering& numbering) const {
  std::vector<CellPoint> points = points_across_seams(numbering);
  for (Size e = 0; e < space_.mesh().elements(); ++e) {
    for (Size n = cell_of(e).nodes(); n < cell_of(e).points(); ++n) points.push_back(e * per_cell_ + n);
  }
  std::ranges::sort(points);
  return points;
}

// The cell points at which a periodic node lies elsewhere than in the element that owns it.
std::vector<VtkGrid::CellPoint> VtkGrid::points_across_seams(const Numbering& numbering) const {
  if (!space_.mesh().data().is_periodic) return {};
  const auto locate = [&](std::span<const CellPoint> points) {
    std::vector<double> positions(3 * points.size());
    locate_points(space_, listed(points), positions);
    return positions;
  };
  std::vector<double> in_owner = locate(sources_.all());
  append_ghost_values(space_.mesh().communicator(), numbering.halo, 3, in_owner);

  std::vector<CellPoint> all, displaced;
  for (Size e = 0; e < space_.mesh().elements(); ++e) {
    for (Size n = 0; n < cell_of(e).nodes(); ++n) all.push_back(e * per_cell_ + n);
  }
  constexpr double relative_tolerance = 1e-6;
  const std::vector<double> here = locate(all);
  for (Size i = 0; i < std::ssize(all); ++i) {
    const Size corner = i - all[i] % per_cell_;
    const double edge = distance(&here[3 * corner], &here[3 * (corner + 1)]);
    if (distance(&here[3 * i], &in_owner[Size{3} * node_at(numbering, all[i])]) > relative_tolerance * edge) {
      displaced.push_back(all[i]);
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
    const GlobalIndex node = numbering.global_ids[node_at(numbering, point)];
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
