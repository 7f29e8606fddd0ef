#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/io/results.hpp"
#include "kiln/io/vtk/cell_regions.hpp"
#include "kiln/io/vtk/vtk_grid.hpp"

namespace kiln::internal {

inline bool has_directions(ResultField::Shape shape) {
  return shape == ResultField::Shape::vector || shape == ResultField::Shape::tensor;
}

/// Writes result files one after another, each on a background thread while the caller goes on. A file gets its name
/// only from `finish`, and any other is removed in the end. Everything here is collective.
class ResultFiles {
 public:
  ResultFiles(const Space& space, std::string deck, Size pieces = 1);
  ~ResultFiles();

  /// Starts on the grid of a file whose fields come later. That is in vain if one of them jumps between regions.
  void prepare(const std::filesystem::path& path);
  /// Returns once the fields may change again. The file before must be finished.
  void start(const std::filesystem::path& path, const std::vector<ResultField>& fields, double time);
  /// Whether `finish` would not have to wait for the disk. It and `finish` need a file that was started.
  bool is_written() const;
  void finish();

 private:
  struct File;
  /// Drops a prepared file if it needs another grid. `parts` is as for VtkGrid.
  void make_grid(std::vector<Size> parts);

  Space space_;
  std::string deck_;
  Size pieces_;
  CellRegions regions_;
  std::vector<Size> parts_;
  std::optional<VtkGrid> grid_;
  std::unique_ptr<File> file_;  ///< Last, since its thread reads the grid.
};

}  // namespace kiln::internal
