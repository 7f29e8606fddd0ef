#include "kiln/io/vtk/vtk_pieces.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::internal {
namespace {

constexpr const char* point_counts_table = "VTKHDF/NumberOfPoints";
constexpr const char* cell_counts_table = "VTKHDF/NumberOfCells";
constexpr const char* entry_counts_table = "VTKHDF/NumberOfConnectivityIds";

struct PointInPiece {
  Size piece;
  GlobalIndex point;

  auto operator<=>(const PointInPiece&) const = default;
};

void sort_distinct(std::vector<PointInPiece>& points) {
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
}

Size place_in(const std::vector<PointInPiece>& sorted, const PointInPiece& point) {
  return std::ranges::lower_bound(sorted, point) - sorted.begin();
}

// From this rank's count for each piece, which becomes that of all ranks, to those of the ranks before it.
std::vector<Size> add_up(const Communicator& ranks, std::vector<Size>& counts) {
  std::vector<Size> before(counts.size());
  MPI_Scan(counts.data(), before.data(), static_cast<int>(counts.size()), MPI_INT64_T, MPI_SUM, ranks.handle());
  std::ranges::transform(before, counts, before.begin(), std::minus{});
  ranks.reduce(std::span(counts), MPI_SUM);
  return before;
}

}  // namespace

VtkPieces::VtkPieces(Communicator ranks, Size count, const Slab& cells, const Slab& points,
                     std::span<const Size> lengths, std::span<GlobalIndex> connectivity)
    : ranks_(std::move(ranks)), whole_points_(points), point_counts_{points.total} {
  for (Size piece = 0, first = 0; piece < count; first += cell_counts_[piece++]) {
    first_cells_.push_back(first);
    cell_counts_.push_back(cells.total / count + (piece < cells.total % count ? 1 : 0));
  }
  list_offsets(cells, lengths);
  if (count > 1) copy_points(cells, lengths, connectivity);
}

Size VtkPieces::piece_of(GlobalIndex cell) const {
  return std::ranges::upper_bound(first_cells_, cell) - first_cells_.begin() - 1;
}

// Each piece has a 0, and then the end of each cell in the piece's connectivity.
void VtkPieces::list_offsets(const Slab& cells, std::span<const Size> lengths) {
  entry_counts_.assign(count(), 0);
  for (Size c = 0; c < cells.rows; ++c) entry_counts_[piece_of(cells.first + c)] += lengths[c];
  std::vector<Size> ends = add_up(ranks_, entry_counts_);
  offsets_.reserve(cells.rows + 1);
  for (Size c = 0; c < cells.rows; ++c) {
    const Size piece = piece_of(cells.first + c);
    if (cells.first + c == first_cells_[piece]) offsets_.push_back(0);
    offsets_.push_back(ends[piece] += lengths[c]);
  }
  offset_rows_ = {cells.total + count(), ranks_.sum_before(std::ssize(offsets_)), std::ssize(offsets_)};
}

// A piece's points keep their order. The rank that has a point in its slab numbers its copies.
void VtkPieces::copy_points(const Slab& cells, std::span<const Size> lengths, std::span<GlobalIndex> connectivity) {
  const Size share = divide_up(whole_points_.total, ranks_.size());
  const auto for_entries = [&](const auto& visit) {
    for (Size c = 0, entry = 0; c < cells.rows; ++c) {
      const Size piece = piece_of(cells.first + c);
      for (const Size end = entry + lengths[c]; entry < end; ++entry) visit(piece, connectivity[entry]);
    }
  };
  std::vector<std::vector<PointInPiece>> used(ranks_.size());
  for_entries([&](Size piece, GlobalIndex point) { used[point / share].push_back({piece, point}); });
  std::ranges::for_each(used, sort_distinct);
  const std::vector<std::vector<PointInPiece>> asked = ranks_.all_to_all(used);
  std::vector<PointInPiece> copies;
  for (const auto& from_rank : asked) copies.insert(copies.end(), from_rank.begin(), from_rank.end());
  sort_distinct(copies);

  point_counts_.assign(count(), 0);
  for (const PointInPiece& copy : copies) ++point_counts_[copy.piece];
  std::vector<Size> next = add_up(ranks_, point_counts_), firsts(count());
  std::exclusive_scan(point_counts_.begin(), point_counts_.end(), firsts.begin(), Size{0});
  std::vector<GlobalIndex> rows;
  for (const auto [piece, point] : copies) {
    rows.push_back(firsts[piece] + next[piece]++);
    originals_.push_back(point - whole_points_.first);
  }
  copies_.emplace(ranks_, firsts.back() + point_counts_.back(), rows);

  std::vector<std::vector<Size>> numbers(ranks_.size());
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (const PointInPiece& copy : asked[rank])
      numbers[rank].push_back(rows[place_in(copies, copy)] - firsts[copy.piece]);
  }
  numbers = ranks_.all_to_all(numbers);
  for_entries([&](Size piece, GlobalIndex& point) {
    point = numbers[point / share][place_in(used[point / share], {piece, point})];
  });
}

std::vector<Hdf5Table> VtkPieces::tables() const {
  const Slab slab = Slab::of(ranks_, count());
  const auto mine = [&](const std::vector<Size>& counts) { return std::span(counts).subspan(slab.first, slab.rows); };
  return {{point_counts_table, slab, 1, mine(point_counts_)},
          {cell_counts_table, slab, 1, mine(cell_counts_)},
          {entry_counts_table, slab, 1, mine(entry_counts_)},
          {"VTKHDF/Offsets", offset_rows_, 1, offsets_}};
}

void VtkPieces::fill_points(std::span<double> rows, int width,
                            const std::function<void(std::span<double>)>& fill) const {
  if (!copies_) return fill(rows);
  std::vector<double> whole;
  ranks_.agree([&] { whole.resize(whole_points_.rows * width); });
  fill(whole);
  copies_->fill_slab(rows, width, [&](std::span<double> mine) {
    for (auto to = mine.begin(); const Size row : originals_) to = std::copy_n(&whole[row * width], width, to);
  });
}

Size count_pieces(const Hdf5Reader& file) { return file.shape(point_counts_table).rows; }

std::vector<double> read_offsets(const Hdf5Reader& file, const Slab& cells) {
  const Slab pieces{count_pieces(file), 0, count_pieces(file)};
  const std::vector<double> cell_counts = file.read(cell_counts_table, pieces);
  const std::vector<double> entry_counts = file.read(entry_counts_table, pieces);
  std::vector<double> offsets;
  double first_entry = 0;
  for (Size piece = 0, first_cell = 0; piece < pieces.rows; first_entry += entry_counts[piece++]) {
    // A piece has one offset more than it has cells. That of the last piece alone is needed.
    const Size end_cell = first_cell + static_cast<Size>(cell_counts[piece]) + (piece + 1 == pieces.rows ? 1 : 0);
    const Size from = std::max(first_cell, cells.first), to = std::min(end_cell, cells.first + cells.rows + 1);
    if (from < to) {
      for (const double offset : file.read("VTKHDF/Offsets", {cells.total + pieces.rows, from + piece, to - from})) {
        offsets.push_back(first_entry + offset);
      }
    }
    first_cell = end_cell;
  }
  return offsets;
}

std::vector<double> read_connectivity(const Hdf5Reader& file, const Slab& entries) {
  std::vector<double> points = file.read("VTKHDF/Connectivity", entries);
  const Slab pieces{count_pieces(file), 0, count_pieces(file)};
  const std::vector<double> point_counts = file.read(point_counts_table, pieces);
  const std::vector<double> entry_counts = file.read(entry_counts_table, pieces);
  double first_point = 0, end_entry = 0;
  for (Size piece = 0, entry = 0; piece < pieces.rows; first_point += point_counts[piece++]) {
    end_entry += entry_counts[piece];
    while (entry < entries.rows && static_cast<double>(entries.first + entry) < end_entry)
      points[entry++] += first_point;
  }
  return points;
}

}  // namespace kiln::internal
