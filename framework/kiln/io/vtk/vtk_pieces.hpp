// A result file may hold its mesh in pieces, which the ranks of a parallel ParaView then share out. Each piece has a
// run of the cells, and its own copy of their points, which its connectivity counts from 0.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kiln/io/hdf5/hdf5.hpp"

namespace kiln::internal {

/// The format of a file with several pieces. One with a single piece keeps ResultWriter::format.
constexpr Size format_with_pieces = 2;

/// Cuts a grid that is in slabs, in a way that does not depend on the ranks. Everything here is collective.
class VtkPieces {
 public:
  /// `lengths` has the points of each cell of the slab, and `connectivity` their numbers, which are changed to those in
  /// the pieces. There must be a cell for each piece.
  VtkPieces(Communicator ranks, Size count, const Slab& cells, const Slab& points, std::span<const Size> lengths,
            std::span<GlobalIndex> connectivity);

  Size count() const { return std::ssize(cell_counts_); }
  /// Of all pieces, one after another.
  const Slab& points() const { return copies_ ? copies_->slab() : whole_points_; }
  /// The sizes of the pieces, and their offsets. The values stay in this object.
  std::vector<Hdf5Table> tables() const;

  /// Sets the rows of points() from those of the uncut grid, which fill(rows) gives.
  void fill_points(std::span<double> rows, int width, const std::function<void(std::span<double>)>& fill) const;

 private:
  Size piece_of(GlobalIndex cell) const;
  void list_offsets(const Slab& cells, std::span<const Size> lengths);
  void copy_points(const Slab& cells, std::span<const Size> lengths, std::span<GlobalIndex> connectivity);

  Communicator ranks_;
  Slab whole_points_, offset_rows_;
  std::vector<Size> first_cells_, cell_counts_, point_counts_, entry_counts_;  ///< [piece]
  std::vector<Size> offsets_;
  /// [copy]: its row in this rank's slab of the uncut points.
  std::vector<Size> originals_;
  std::optional<Redistribution> copies_;
};

Size count_pieces(const Hdf5Reader& file);

/// Where some cells start in a file's whole connectivity, and where the last of them ends. Not collective.
std::vector<double> read_offsets(const Hdf5Reader& file, const Slab& cells);
/// Some entries of a file's connectivity, as rows of its whole table of points. Not collective.
std::vector<double> read_connectivity(const Hdf5Reader& file, const Slab& entries);

}  // namespace kiln::internal
