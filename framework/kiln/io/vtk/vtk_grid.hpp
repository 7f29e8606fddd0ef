#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/vtk/cell_points.hpp"
#include "kiln/io/vtk/vtk_pieces.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/numbering.hpp"

namespace kiln::internal {

/// A space's mesh as VTK's Lagrange cells, which have evenly spaced points, in slabs. The cells' degree is the higher
/// of the space's and the geometry's. Everything here is collective.
///
/// Cells share points, which are numbered like the nodes of that degree. A cell at a periodic seam has its own copies
/// of the points that lie across the domain, and a pyramid has points that are no nodes. These are numbered next. Last
/// come the copies that each further part of the mesh has of the points on its border.
class VtkGrid {
 public:
  /// `parts` has a label for each element, or on all ranks is empty. `regions` is written with the cells. There are
  /// no more pieces than cells.
  VtkGrid(const Space& space, const std::vector<Size>& parts, const std::vector<Size>& regions, Size pieces);

  Size pieces() const { return pieces_->count(); }
  const Slab& points() const { return pieces_->points(); }
  /// All of a file that is the same whatever its fields. The values stay in this grid.
  std::vector<Hdf5Table> tables() const;

  /// Sets `rows` to a field's values at the points: [point][width].
  void sample(const Space& space, const Vector& field, const Columns& columns, std::span<double> rows) const;

 private:
  /// As in CellPoints.
  using CellPoint = Size;
  /// A cell point that is not the point of its node.
  struct Copy {
    CellPoint point;
    GlobalIndex id;
    bool is_source;  ///< Whether its cell gives the copy its values.
  };

  CellPoints listed(std::span<const CellPoint> points) const { return {cells_, per_cell_, points}; }
  const VtkCell& cell_of(Size element) const { return cells_[space_.mesh().data().kind(element)]; }
  Index node_at(const Numbering& numbering, CellPoint point) const {
    return numbering.of_element(point / per_cell_)[point % per_cell_];
  }

  void list_owned_nodes(const Numbering& numbering);
  std::vector<CellPoint> own_points(const Numbering& numbering) const;
  std::vector<CellPoint> points_across_seams(const Numbering& numbering) const;
  std::vector<Copy> border_copies(const Numbering& numbering, const std::vector<CellPoint>& across,
                                  const std::vector<Size>& parts, GlobalIndex first) const;
  std::vector<Copy> copies_for(const Numbering& numbering, const std::vector<Size>& parts) const;
  void list_points(const Numbering& numbering, const std::vector<Copy>& copies);
  void list_cells(const Numbering& numbering, const std::vector<Copy>& copies);
  void pack_cells(Size pieces);
  /// Sets rows of points() from those of the sources, which fill(rows) gives.
  void fill_points(std::span<double> rows, int width, const std::function<void(std::span<double>)>& fill) const;

  Space space_;
  int degree_;
  PerCell<VtkCell> cells_;
  Size per_cell_ = 0;  ///< The most points that a cell has.
  Redistribution elements_;
  HostRows<CellPoint> sources_;  ///< One for each point of the file that this rank computes, ascending.
  std::optional<Redistribution> points_;
  std::optional<VtkPieces> pieces_;
  HostRows<double> positions_;          ///< [point][3]
  HostRows<GlobalIndex> connectivity_;  ///< Each cell's points in VTK's order, and then unused room.
  Slab entries_;                        ///< Of the connectivity.
  std::vector<Size> regions_;
  std::vector<std::uint8_t> types_;
};

}  // namespace kiln::internal
