#pragma once

#include <map>
#include <vector>

#include "kiln/operator/launch/schedule.hpp"

namespace kiln::internal {

/// Where the fields of kernel/element/dense_field.hpp have their tables and their scratch.
struct DenseLayout {
  struct FieldPlace {
    int nodes, parts;
    int table_start, first_number;
    bool is_collocated;
    /// Empty unless it has a kernel::SymmetricTable.
    std::vector<int> members, places;
  };

  DenseLayout(const KernelPlan& plan, const Schedule& schedule);

  std::vector<FieldPlace> sources, targets;
  /// Fields with equal tables share one.
  std::vector<double> tables;
  int scratch_numbers = 0;
  /// The longest loop over a field's nodes.
  int most_nodes = 0;
  bool has_collocated_field = false;
  /// The multiplications by the tables for one cell, and the additions that symmetry needs.
  Size products = 0;

 private:
  int start_of(const std::vector<double>& entries);
  FieldPlace add_dense(const FieldPlan& field, const Schedule& schedule, bool waits_at_points);
  FieldPlace add_symmetric(const FieldPlan& field, const KernelPlan& plan);

  std::map<std::vector<double>, int> starts_;
};

}  // namespace kiln::internal
