#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kiln/operator/quantity.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

namespace internal {
class ResultFiles;
}

/// Values at the nodes of the writer's space, with any number of components: [component][node].
struct ResultField {
  enum class Shape {
    plain,    ///< Written with the components that it has.
    vector,   ///< One component a direction, filled up to 3 with zeros.
    tensor,   ///< dimension² or 9 components, row by row, filled up to 9.
    related,  ///< As plain, but the components are of one quantity, so comparisons give them one scale.
  };

  std::string name;
  Vector values;  ///< Such as u.share().
  Shape shape = Shape::plain;
  std::shared_ptr<const internal::SplitSpace> split;  ///< Internal: if set, the values are at its nodes.
};

/// A quantity as a field: at each node, the mean over the elements of one of its pieces. So a stress keeps its jump
/// between materials, where the file has a point for each. Collective.
ResultField derived_field(std::string name, const Quantity& quantity, const Vector& u, int components = 1,
                          ResultField::Shape shape = ResultField::Shape::plain, double time = 0);

/// Writes VTKHDF files with Lagrange cells, whose bytes do not depend on the partition. Everything here is collective.
class ResultWriter {
 public:
  /// The version of what Kiln adds to VTK's layout.
  static constexpr Size format = 1;

  /// Only the space's nodes matter, not its components, and whether it is `as_vector()`: then vectors and tensors
  /// rotate across periodic links. Each file keeps a copy of the deck's text.
  explicit ResultWriter(const Space& space, std::string deck = "");

  void write(const std::filesystem::path& path, const std::vector<ResultField>& fields, double time = 0) const;

 private:
  std::shared_ptr<internal::ResultFiles> files_;
};

}  // namespace kiln
