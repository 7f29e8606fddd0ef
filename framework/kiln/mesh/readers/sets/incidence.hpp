#pragma once

#include <span>
#include <vector>

#include "kiln/mesh/readers/file_mesh.hpp"

namespace kiln::internal {

/// Which of a file's elements of the highest dimension meet at each node.
class Incidence {
 public:
  explicit Incidence(const FileMesh& file);

  std::span<const ElementPlace> elements_at(Index node) const {
    return std::span(elements_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }

  /// Whether no other element has this side, which is given by the element's corners.
  bool is_outer(ElementPlace element, const std::vector<int>& side) const;

 private:
  const FileMesh& file_;
  std::vector<Size> starts_;
  std::vector<ElementPlace> elements_;
};

}  // namespace kiln::internal
