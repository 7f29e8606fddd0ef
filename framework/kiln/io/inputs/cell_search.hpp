#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kiln/io/inputs/box_tree.hpp"
#include "kiln/io/inputs/stored_field.hpp"

namespace kiln::internal {

/// Finds points in a file's cells, and evaluates its field there. Threads may share it.
class CellSearch {
 public:
  /// How far beyond a cell a point may lie, as a share of its width. Two meshes of one curved body differ by less.
  static constexpr double reach = 0.1;

  struct Place {
    Size cell;
    Point3 reference;
    double beyond;  ///< As a share of the cell's width; 0 inside.
  };

  explicit CellSearch(StoredCells cells);

  const StoredCells& cells() const { return all_; }

  /// A cell that holds the point, or else the nearest within reach. Which other cells a rank has plays no part.
  /// `likely` is tried first.
  std::optional<Place> find(const Point3& point, const std::optional<Place>& likely) const;
  /// The place of a point very near by, in the same cell even if it lies outside that.
  Place moved(Place from, const Point3& point) const;

  /// [component]
  void values(const Place& at, std::span<double> results) const;
  /// [component][direction]
  void gradients(Place at, std::span<double> results) const;

 private:
  struct Map {
    bool is_straight, is_collapsed;
    double rounding;
  };

  Map map_of(const StoredCells::Cell& cell) const;
  Point3 offset(Size cell, const Point3& reference, const Point3& target, std::array<Point3, 3>& columns) const;
  Preimage invert(Size cell, const Point3& start, const Point3& target, bool stays_inside) const;
  std::optional<Place> inside(Size cell, const Point3& start, const Point3& point) const;
  /// Slower, but it also finds a point just outside, or round the bend of a strongly curved cell.
  std::optional<Place> within_reach(Size cell, const Point3& point) const;
  const CellType& type_of(Size cell) const { return all_.shapes[all_.cells[cell].shapes].cell(); }

  StoredCells all_;
  /// For each of its shapes: those of degree 1, and the nodes at the corners.
  std::vector<std::pair<EvenShapes, std::vector<Size>>> corners_;
  std::vector<Map> maps_;
  BoxTree tree_;
};

}  // namespace kiln::internal
