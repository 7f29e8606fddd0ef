#include "kiln/mesh/mesh_data.hpp"

#include <unistd.h>

#include <algorithm>

#include "kiln/basis/quadrature.hpp"

namespace kiln::internal {
namespace {

// Moves the listed rows, which ascend, behind all others. Only they are copied aside.
template <class T>
void move_rows_last(std::span<T> values, Size rows, const std::vector<Index>& last) {
  const Size width = std::ssize(values) / rows;
  std::vector<T> aside;
  aside.reserve(last.size() * width);
  auto end = values.begin() + last.front() * width;
  for (std::size_t i = 0; i < last.size(); ++i) {
    const auto row = values.begin() + last[i] * width;
    aside.insert(aside.end(), row, row + width);
    end = std::copy(row + width, values.begin() + (i + 1 < last.size() ? last[i + 1] : rows) * width, end);
  }
  std::ranges::copy(aside, end);
}

void pad_rows(MeshData& data) {
  if (!data.cells.is_mixed()) return;
  for (Index e = 0; e < data.elements; ++e) {
    const CellType& cell = data.cell(e);
    pad_row(data.nodes[e], cell.node_count(data.geometry_degree), data.dimension);
    pad_row(data.owners[e], cell.entity_count());
    pad_row(data.alignments[e], cell.entity_count());
  }
}

void put_halo_elements_last(MeshData& data) {
  if (data.ghosts.empty() && data.turns.empty()) return;
  std::vector<Index> last, place(data.elements);
  for (Index e = 0; e < data.elements; ++e) {
    place[e] = e - static_cast<Index>(last.size());
    // Vectors are turned in the halo layer.
    const bool is_turned = !data.turns.empty() && std::ranges::max(data.turn_numbers[e]) != 0;
    if (is_turned || std::ranges::max(data.owners[e]) >= data.elements) last.push_back(e);
  }
  if (last.empty()) return;
  data.interior_elements = data.elements - static_cast<Index>(last.size());
  for (Index i = 0; i < std::ssize(last); ++i) place[last[i]] = data.interior_elements + i;

  const auto move = [&](auto... arrays) { (move_rows_last(arrays, data.elements, last), ...); };
  move(data.ids.all(), data.kinds.all(), std::span(data.labels), data.nodes.all(), data.owners.all(),
       data.alignments.all(), data.owned.all(), data.turn_numbers.all());
  for (Index& owner : data.owners.all()) owner = owner < data.elements ? place[owner] : owner;
  for (ElementPart& part : data.outer_faces.parts) part.element = place[part.element];
  for (Group& group : data.groups) {
    for (ElementPart& part : group.parts) part.element = place[part.element];
  }
}

void sort_parts(Group& group) {
  const auto key = [](const ElementPart& part) { return std::pair(part.element, part.entity); };
  std::ranges::sort(group.parts, {}, key);
  group.parts.erase(std::ranges::unique(group.parts, {}, key).begin(), group.parts.end());
}

}  // namespace

void require_memory(const Communicator& comm, const CellType& largest, int geometry_degree, double elements) {
  if (geometry_degree < 1 || geometry_degree >= Quadrature::max_points) {
    throw InputError("Geometry can have degree 1 to {}, not {}.", Quadrature::max_points - 1, geometry_degree);
  }
  if (const double most = comm.max(elements); most > max_elements_per_rank) {
    throw InputError("The mesh would put {:.3g} elements on one rank, and the limit is {}. Use fewer, or more ranks.",
                     most, format_count(max_elements_per_rank));
  }
  constexpr Size coordinate_bytes = sizeof(double), entity_bytes = sizeof(Index) + sizeof(Alignment);
  const Size element_bytes = coordinate_bytes * Element(largest, geometry_degree).size() * largest.dimension +
                             entity_bytes * largest.entity_count();
  const Size bytes = static_cast<Size>(elements) * element_bytes;
  constexpr Size always_fits = 64 << 20;
  if (comm.max(bytes) < always_fits) return;
  const Size needed = comm.node().sum(bytes), present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  comm.agree([&] {
    if (needed <= present) return;
    throw InputError("The mesh would take {} on a machine with {} of memory. Use fewer elements, or more machines.",
                     format_bytes(needed), format_bytes(present));
  });
}

MeshData::MeshData(Communicator communicator, CellTypes types, int geometry_degree, Size count)
    : comm(std::move(communicator)),
      cells(std::move(types)),
      dimension(cells.largest().dimension),
      geometry_degree(geometry_degree) {
  const CellType& type = cells.largest();
  require_memory(comm, type, geometry_degree, static_cast<double>(count));
  elements = interior_elements = static_cast<Index>(count);
  global_elements = comm.sum(count);
  everything = {.name = "all", .dimension = dimension};
  outer_faces = {.name = "all", .dimension = dimension - 1};
  comm.agree([&] {
    ids = {count, 1, "element ids"};
    kinds = {count, 1, "element kinds"};
    std::ranges::fill(kinds.all(), type.kind);
    nodes = {count, type.node_count(geometry_degree) * dimension, "element nodes"};
    owners = {count, type.entity_count(), "entity owners"};
    alignments = {count, type.entity_count(), "entity alignments"};
    owned = {count, 1, "owned entities"};
    std::ranges::fill(owned.all(), 0);
  });
}

MeshData MeshData::like(Size count, const CellTypes& other_cells) const {
  MeshData other(comm, other_cells, geometry_degree, count);
  other.is_periodic = is_periodic;
  other.is_revolved = is_revolved;
  other.unsplit = unsplit;
  other.vector_refusal = vector_refusal;
  if (!turns.empty()) comm.agree([&] { other.set_turns(turns); });
  other.source = source;
  for (const Group& group : groups) {
    other.groups.push_back({group.name, group.number, group.dimension, {}, group.is_node_set});
  }
  return other;
}

PerCell<Resampling> MeshData::geometry_to_nodes(int degree) const {
  return {cells, [&](const CellType& cell) { return Element(cell, geometry_degree).to_nodes(degree); }};
}

void MeshData::set_turns(std::vector<Turn> all) {
  turns = std::move(all);
  turn_numbers = {elements, owners.width(), "entity turns"};
  std::ranges::fill(turn_numbers.all(), 0);
}

Index MeshData::add_ghost(GhostElement ghost) {
  const auto [at, is_new] = ghost_numbers.try_emplace(ghost.id, elements + static_cast<Index>(ghosts.size()));
  if (is_new) ghosts.push_back(ghost);
  return at->second;
}

Index MeshData::find(GlobalIndex id) const {
  const auto begin = ids.all().begin(), middle = begin + interior_elements;
  auto at = std::lower_bound(begin, middle, id);
  if (at == middle || *at != id) at = std::lower_bound(middle, begin + elements, id);
  return static_cast<Index>(at - begin);
}

std::vector<Index> MeshData::by_id() const {
  std::vector<Index> order(elements);
  Index inner = 0, outer = interior_elements;
  for (Index& next : order) {
    const bool takes_inner = outer == elements || (inner < interior_elements && ids[inner][0] < ids[outer][0]);
    next = takes_inner ? inner++ : outer++;
  }
  return order;
}

Mesh finish(MeshData data) {
  data.comm.agree([&] {
    pad_rows(data);
    put_halo_elements_last(data);
    data.ghost_numbers = {};
    for (Group& group : data.groups) sort_parts(group);
    sort_parts(data.outer_faces);
    data.everything.parts.reserve(data.elements);
    for (Index e = 0; e < data.elements; ++e) data.everything.parts.push_back({e, data.cell(e).inside});
  });
  return Mesh(std::make_shared<const MeshData>(std::move(data)));
}

std::string format_point(std::span<const double> point) {
  std::vector<std::string> coordinates;
  for (const double x : point) coordinates.push_back(fmt::format("{:.8g}", x));
  return fmt::format("({})", join(coordinates));
}

}  // namespace kiln::internal
