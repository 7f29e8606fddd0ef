#pragma once

#include <vector>

#include "kiln/operator/launch/schedule.hpp"

namespace kiln::internal {

/// Where the fields of kernel/element/dense_field.hpp have their tables and their scratch.
struct DenseLayout {
  struct FieldPlace {
    int nodes, parts;
    int table_start, first_number;
    bool is_collocated;
  };

  DenseLayout(const KernelPlan& plan, const Schedule& schedule);

  std::vector<FieldPlace> sources, targets;
  /// Fields with equal tables share one.
  std::vector<double> tables;
  int scratch_numbers = 0, most_nodes = 0;
  bool has_collocated_field = false;
  /// The multiplications by the tables for one cell.
  Size products = 0;
};

}  // namespace kiln::internal
