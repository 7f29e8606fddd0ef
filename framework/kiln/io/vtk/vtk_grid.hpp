#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "kiln/io/slabs.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {

/// A space's mesh as VTK's Lagrange cells, which have evenly spaced points, in slabs. The cells' degree is the higher
/// of the space's and the geometry's. Everything here is collective.
///
/// Cells share points, which are numbered like the nodes of that degree. A cell at a periodic seam has its own copies
/// of the points that lie across the domain, and these are numbered next. Last come the copies that
/// each further part of the mesh has of the points on its border.
class VtkGrid {
 public:
  /// `parts` has a label for each element, or on all ranks is empty.
  VtkGrid(const Space& space, const std::vector<Size>& parts);

  int degree() const { return degree_; }
  int points_per_cell() const { return static_cast<int>(power(degree_ + 1, space_.dimension())); }
  std::uint8_t cell_type() const;

  const Slab& points() const { return points_->slab(); }
  const Slab& cells() const { return elements_.slab(); }
  /// [point][3]
  const std::vector<double>& positions() const { return positions_; }
  /// [cell][point in VTK's order]
  const std::vector<GlobalIndex>& connectivity() const { return connectivity_; }

  /// [element] to [cell]
  std::vector<Size> by_cell(const std::vector<Size>& values) const { return elements_.to_slab(values, 1); }
  /// A field's values at the points: [point][width]. Component c goes to columns[c], and other columns are zero.
  std::vector<double> sample(const Space& nodes, const Vector& field, const std::vector<int>& columns, int width) const;

 private:
  /// Point n of element e, with x fastest, is e * points_per_cell() + n.
  using CellPoint = Size;
  /// Sets an element's values at its Gauss-Lobatto nodes: [node][width].
  using ElementValues = std::function<void(Index element, std::vector<double>& values)>;

  /// [cell point][width]. The cell points ascend.
  std::vector<double> evaluate(const std::vector<CellPoint>& cell_points, int degree, int width,
                               const ElementValues& get) const;
  std::vector<double> locate(const std::vector<CellPoint>& cell_points) const;
  std::vector<CellPoint> points_across_seams(const Numbering& numbering, const std::vector<CellPoint>& owned) const;
  std::vector<CellPoint> number_border_copies(const std::vector<CellPoint>& across, const std::vector<Size>& parts,
                                              GlobalIndex first, std::vector<GlobalIndex>& ids) const;

  Space space_;
  int degree_;
  Redistribution elements_;
  std::vector<CellPoint> sources_;  ///< One for each point of the file that this rank computes.
  std::optional<Redistribution> points_;
  std::vector<double> positions_;
  std::vector<GlobalIndex> connectivity_;
};

}  // namespace kiln::internal
