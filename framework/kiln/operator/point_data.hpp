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

  /// This rank's values: [element or face][point][component], with x fastest among a product's points.
  std::vector<double> values() const;
  void assign(std::span<const double> values);

  // Internal.
  const Space& space() const { return space_; }
  const std::shared_ptr<internal::Domain>& domain() const { return domain_; }
  Vector& storage() const { return *storage_; }

 private:
  Size points() const;
  template <class Visit>
  void visit_entries(const Visit& visit) const;

  Space space_;
  std::shared_ptr<internal::Domain> domain_;
  Quadrature quadrature_;
  int components_;
  std::shared_ptr<Vector> storage_;
};

}  // namespace kiln
