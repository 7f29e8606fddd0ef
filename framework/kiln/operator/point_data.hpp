#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kiln/operator/over.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

namespace internal {
class Domain;
}

/// Numbers kept at each quadrature point, which general operators read and write: a shared handle.
class PointData {
 public:
  /// Unset until assigned or written by an operator.
  PointData(const Space& space, int components, const Over& over = {});

  int components() const { return components_; }
  const Quadrature& quadrature() const { return quadrature_; }

  /// This rank's values: [element or face][point][component], with x fastest among a product's points. Where cells
  /// or faces have several shapes, those of each shape stand together, from the fewest corners to the most.
  std::vector<double> values() const;
  void assign(std::span<const double> values);

  // Internal.
  const Space& space() const { return space_; }
  bool covers(const internal::Domain& domain) const;
  /// The part on a domain that it covers.
  Vector& storage(const internal::Domain& domain) const;

 private:
  struct Block {
    std::shared_ptr<internal::Domain> domain;
    Size points;  ///< Of an item.
    std::shared_ptr<Vector> storage;
  };

  Size size() const;
  template <class Visit>
  void visit_entries(const Block& block, Size first, const Visit& visit) const;

  Space space_;
  Quadrature quadrature_;
  int components_;
  std::vector<Block> blocks_;
};

}  // namespace kiln
