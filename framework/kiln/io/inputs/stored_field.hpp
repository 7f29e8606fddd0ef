// Reads a field of a result file back. Everything here is collective.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "kiln/io/inputs/even_shapes.hpp"
#include "kiln/mesh/geometry.hpp"

namespace kiln::internal {

/// Some of a file's cells, in the file's order. A pyramid is a hexahedron whose top is the apex.
struct StoredCells {
  struct Cell {
    int shapes;
    Size start;
  };

  int dimension, components;
  Bounds bounds;  ///< Of the whole file.
  std::vector<EvenShapes> shapes;
  std::vector<Cell> cells;
  std::vector<double> numbers;

  int width() const { return dimension + components; }
  /// [node][width]: the coordinates, and then the field.
  std::span<const double> rows(const Cell& cell) const {
    return std::span(numbers).subspan(cell.start, shapes[cell.shapes].nodes().size() * width());
  }
};

/// The box of some rows' coordinates, with room for a curved cell's bulge and for points just outside.
Bounds padded_bounds(std::span<const double> rows, int width, int dimension);

class StoredField {
 public:
  /// Reads only what the file says of itself.
  StoredField(Communicator ranks, std::filesystem::path file, std::string name);

  const std::filesystem::path& file() const { return file_; }
  int dimension() const { return dimension_; }
  int degree() const { return degree_; }
  int components() const { return components_; }
  /// Whether it has a value for each material where several meet.
  bool jumps() const { return jumps_; }

  /// The cells whose padded bounds meet this rank's box. Each rank reads a slab of the file, and sends its cells on.
  StoredCells cells_near(const Bounds& box) const;

 private:
  Communicator ranks_;
  std::filesystem::path file_;
  std::string name_;
  int dimension_ = 0, degree_ = 0, components_ = 0;
  bool jumps_ = false;
};

}  // namespace kiln::internal
