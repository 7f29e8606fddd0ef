#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kiln/mesh/host_rows.hpp"
#include "kiln/mesh/locate.hpp"
#include "kiln/space/domain.hpp"

namespace kiln::internal {

/// A number that is a polynomial in each element, and may jump between them. It never changes and needs no halo, so
/// kernels read it as they do the coordinates of curved elements.
///
/// Some nodes may have no value, and needing one of those is an InputError on all ranks. Everything here is collective.
class ElementField : public std::enable_shared_from_this<ElementField> {
 public:
  /// `values` is [element][node], with NaN for none. The error is "`before` (x, y, z) `after`".
  ElementField(Mesh mesh, int degree, HostRows<double> values, std::string before, std::string after);

  int degree() const { return degree_; }

  void require_on(const Domain& domain) const;
  /// [item][node], on the device, with 0 at a node that has no value.
  std::shared_ptr<const void> of_items(Domain& domain, int interleave) const;
  /// At some of this rank's nodes of a space, each from the element that owns it.
  std::vector<double> at_nodes(const Space& space, std::span<const Index> nodes) const;
  double at(const Location& where) const;
  /// [element of the region]: the mean of its nodes' values.
  std::vector<double> means(const Group& region) const;

 private:
  /// These two throw on one rank.
  double value(Index element, int node) const;
  double weighted_sum(Index element, std::span<const double> weights) const;

  Mesh mesh_;
  int degree_;
  HostRows<double> values_;
  std::string before_, after_;
};

}  // namespace kiln::internal
