#pragma once

#include <vector>

#include "kiln/operator/field.hpp"
#include "kiln/space/domain.hpp"

namespace kiln::internal {

/// A field of zeros whose elements share no nodes, at the space's degree. Collective.
Field discontinuous_field(const Space& space, int components);

/// Makes such a field follow point data, so that it can be read anywhere in an element.
class StateFit {
 public:
  /// Collective.
  StateFit(PointData data, const std::string& region, Field target);

  const Field& target() const { return target_; }
  /// Sets the target in the data's elements to the least-squares polynomial of each.
  void update() const;

 private:
  struct Block {
    std::shared_ptr<Domain> domain;
    Resampling fit;
    Array<double> table;
    Array<Index> elements;
  };

  PointData data_;
  Field target_;
  std::vector<Block> blocks_;
};

}  // namespace kiln::internal
