#include "kiln/mesh/box.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/cells/subdivided.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/quality.hpp"

namespace kiln {
namespace {

using internal::MeshData;
using CellIndex = std::array<Size, 3>;
constexpr std::array axis_names{'x', 'y', 'z'};

// A block of the box's cells, and the range of ranks among which it is to be divided.
struct Brick {
  CellIndex begin{}, end{};
  int first_rank = 0, ranks = 1;

  Size length(int d) const { return end[d] - begin[d]; }
  Size size() const { return length(0) * length(1) * length(2); }
  bool holds(const CellIndex& cell) const {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int d) { return cell[d] >= begin[d] && cell[d] < end[d]; });
  }
  Size number(const CellIndex& cell) const {
    return cell[0] - begin[0] + length(0) * (cell[1] - begin[1] + length(1) * (cell[2] - begin[2]));
  }
};

// Recursive coordinate bisection: splits the ranks in two and the longest side in proportion, until one rank or cell is
// left. It follows only one branch, the lower half if is_wanted says so and otherwise the upper.
template <class Wanted>
Brick bisect(Brick brick, const Wanted& is_wanted) {
  while (brick.ranks > 1 && brick.size() > 1) {
    const int d = std::ranges::max({2, 1, 0}, {}, [&](int axis) { return brick.length(axis); });
    const Size length = brick.length(d), half = brick.ranks / 2;
    const Size cut = std::clamp<Size>((2 * length * half + brick.ranks) / (Size{2} * brick.ranks), 1, length - 1);
    Brick lower = brick;
    lower.end[d] = brick.begin[d] = brick.begin[d] + cut;
    lower.ranks =
        static_cast<int>(std::clamp<Size>((2 * cut * brick.ranks + length) / (2 * length), 1, brick.ranks - 1));
    brick.first_rank += lower.ranks;
    brick.ranks -= lower.ranks;
    if (is_wanted(lower)) brick = lower;
  }
  return brick;
}

void validate(const Box& box) {
  if (box.elements.empty() || box.elements.size() > 3) {
    throw InputError("A box needs 1, 2 or 3 counts of elements, not {}.", box.elements.size());
  }
  for (std::size_t d = 0; d < box.elements.size(); ++d) {
    if (box.elements[d] < 1) {
      throw InputError("A box needs at least 1 element in {}, not {}.", axis_names[d], box.elements[d]);
    }
    if (!(box.lower[d] < box.upper[d]) || !std::isfinite(box.upper[d] - box.lower[d])) {
      throw InputError("A box's lower corner must lie below its upper one, but in {} they are {} and {}.",
                       axis_names[d], box.lower[d], box.upper[d]);
    }
  }
  if (!(box.kershaw > 0 && box.kershaw <= 1)) {
    throw InputError("A box's kershaw must be above 0 and at most 1, not {}.", box.kershaw);
  }
}

// Coordinate d of the brick's vertices, which depends only on their places in d and in x: [place in d][place in x].
std::vector<double> vertex_plane(const Box& box, const Brick& brick, int d) {
  constexpr std::array blend_at_sixths{0., 0., 1., 0.5, 0., 1., 1.};
  const auto right = [&](double t) { return t <= 0.5 ? (2 - box.kershaw) * t : 1 - box.kershaw * (1 - t); };
  const auto unit = [&](int axis, Size i) { return static_cast<double>(i) / static_cast<double>(box.elements[axis]); };
  std::vector<double> plane;
  for (Size j = brick.begin[d]; j <= (d == 0 ? brick.begin[d] : brick.end[d]); ++j) {
    for (Size i = brick.begin[0]; i <= brick.end[0]; ++i) {
      double t = unit(d, d == 0 ? i : j);
      if (d > 0 && box.kershaw != 1) {
        const double x = 6 * unit(0, i);
        const int sixth = std::min(5, static_cast<int>(x));
        const double blend = std::lerp(blend_at_sixths[sixth], blend_at_sixths[sixth + 1], x - sixth);
        t = std::lerp(1 - right(1 - t), right(t), blend);
      }
      plane.push_back(std::lerp(box.lower[d], box.upper[d], t));
    }
  }
  return plane;
}

// Calls visit(row) for the brick's rows along x, side by side.
template <class Visit>
void for_rows(const Brick& brick, const Visit& visit) {
  const Size rows_per_piece = divide_up(internal::piece_size, std::max<Size>(brick.length(0), 1));
  internal::parallel_for("box", brick.length(1) * brick.length(2), visit, rows_per_piece);
}

void place_vertices(const Box& box, const Brick& brick, MeshData& data) {
  const int dimension = data.dimension;
  std::array<std::vector<double>, 3> planes;
  for (int d = 0; d < dimension; ++d) planes[d] = vertex_plane(box, brick, d);
  const Size length = brick.length(0);
  for_rows(brick, [&](Size row) {
    const CellIndex at{0, row % brick.length(1), row / brick.length(1)};
    constexpr int most_coordinates = 8 * 3;  // Of a hexahedron's corners.
    std::array<const double*, most_coordinates> sources{};
    const int width = dimension << dimension;
    for (int k = 0; k < width; ++k) {
      const int corner = k / dimension, d = k % dimension;
      sources[k] = &planes[d][(d == 0 ? 0 : at[d] + (corner >> d & 1)) * (length + 1) + (corner & 1)];
    }
    double* to = data.nodes[row * length].data();
    for (Size i = 0; i < length; ++i) {
      for (int k = 0; k < width; ++k) *to++ = sources[k][i];
    }
  });
}

struct Layout {
  const Box& box;
  Brick whole, mine;
  bool is_looped;
};

// A cell's lower end belongs to the cell before it, and the last cell's upper end to the first if the box is periodic.
internal::EntityOwner find_link(const Layout& layout, CellIndex cell, int entity, MeshData& data) {
  const Box& box = layout.box;
  const Brick &whole = layout.whole, &mine = layout.mine;
  bool wraps = false;
  const auto ends = internal::digits(entity, 3);
  for (int d = 0; d < data.dimension; ++d) {
    if (ends[d] == 0 && cell[d] > 0) {
      --cell[d];
      entity += 2 * internal::entity_count(d);
    } else if (ends[d] == 2 && box.periodic[d] && cell[d] + 1 == box.elements[d]) {
      cell[d] = 0;
      wraps = true;
      entity -= 2 * internal::entity_count(d);
    }
  }
  const internal::Alignment alignment(data.cells.largest().kind, entity);
  if (mine.holds(cell) && !(wraps && layout.is_looped)) return {static_cast<Index>(mine.number(cell)), alignment};
  const int rank = bisect(whole, [&](const Brick& half) { return half.holds(cell); }).first_rank;
  static std::mutex ghosts;
  const std::scoped_lock lock(ghosts);
  return {data.add_ghost({whole.number(cell), rank}), alignment};
}

void link_row(const Layout& layout, CellIndex cell, MeshData& data) {
  const Brick& mine = layout.mine;
  // Away from the row's ends, a cell's links are those of the cell before it, moved along by one.
  bool repeats = false;
  for (auto e = static_cast<Index>(mine.number(cell)); cell[0] < mine.end[0]; ++cell[0], ++e) {
    data.ids[e][0] = layout.whole.number(cell);
    if (repeats && cell[0] + 1 < mine.end[0]) {
      std::ranges::transform(data.owners[e - 1], data.owners[e].begin(), [](Index owner) { return owner + 1; });
      std::ranges::copy(data.alignments[e - 1], data.alignments[e].begin());
      data.owned[e][0] = data.owned[e - 1][0];
    } else {
      for (int entity = 0; entity < internal::entity_count(data.dimension); ++entity) {
        data.set_link(e, entity, find_link(layout, cell, entity, data));
      }
      repeats = cell[0] > mine.begin[0] && std::ranges::max(data.owners[e]) < data.elements;
    }
  }
}

void add_side(const Brick& whole, const Brick& mine, int d, int end, MeshData& data) {
  Group side{.name = fmt::format("{}{}", axis_names[d], end == 0 ? "min" : "max"),
             .number = 2 * d + end + 1,
             .dimension = data.dimension - 1};
  const int a = (d + 1) % 3, b = (d + 2) % 3;
  CellIndex cell = mine.begin;
  cell[d] = end * (whole.end[d] - 1);
  if (mine.holds(cell)) {
    for (; cell[b] < mine.end[b]; ++cell[b]) {
      for (cell[a] = mine.begin[a]; cell[a] < mine.end[a]; ++cell[a]) {
        side.parts.push_back({static_cast<Index>(mine.number(cell)), internal::face(data.dimension, d, end)});
      }
    }
  }
  data.outer_faces.parts.insert(data.outer_faces.parts.end(), side.parts.begin(), side.parts.end());
  data.groups.push_back(std::move(side));
}

Mesh make_box(const Communicator& comm, const Box& box, bool is_looped) {
  validate(box);
  const int dimension = static_cast<int>(box.elements.size());
  Brick whole{.end = {1, 1, 1}, .ranks = comm.size()};
  std::ranges::copy(box.elements, whole.end.begin());
  double share = 1.0 / comm.size();  // The count itself may overflow.
  for (const Size count : box.elements) share *= static_cast<double>(count);
  const internal::CellType& cube = internal::CellType::cube(dimension);
  require_memory(comm, cube, 1, share);

  Brick mine = bisect(whole, [&](const Brick& half) { return comm.rank() < half.first_rank + half.ranks; });
  if (mine.first_rank != comm.rank()) mine = {};
  MeshData data(comm, internal::CellTypes(cube), 1, mine.size());
  data.source = "the box";
  place_vertices(box, mine, data);
  for_rows(mine, [&](Size row) {
    const CellIndex first{mine.begin[0], mine.begin[1] + row % mine.length(1), mine.begin[2] + row / mine.length(1)};
    link_row({box, whole, mine, is_looped}, first, data);
  });
  for (int d = 0; d < dimension; ++d) {
    data.is_periodic |= box.periodic[d];
    if (box.periodic[d]) continue;
    for (const int end : {0, 1}) add_side(whole, mine, d, end, data);
  }
  Mesh cubes = finish(std::move(data));
  if (!box.simplices || dimension == 1) return cubes;
  Mesh simplices = subdivided(cubes.data(), internal::Subdivision::round_diagonal);
  if (box.kershaw != 1) require_positive_jacobians(simplices.data(), 2);
  return simplices;
}

}  // namespace

Mesh box_mesh(const Communicator& comm, const Box& box) { return make_box(comm, box, false); }

Mesh internal::looped_box_mesh(const Communicator& comm, const Box& box) { return make_box(comm, box, true); }

}  // namespace kiln
