#include <algorithm>
#include <unordered_map>

#include "kiln/solvers/algebraic/boomer_amg.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/algebraic/hypre_problem.hpp"

namespace kiln::internal {

namespace {

// hypre wants a node's components together. This is the vector's entry for its local row.
Size entry_of_row(Size row, Size rows, int components) {
  return row % components * (rows / components) + row / components;
}

// hypre's numbers for the global ids of all columns. Those of other ranks' rows are found at the rank id % size.
std::unordered_map<GlobalIndex, Index> hypre_numbers(const Communicator& ranks, const HypreProblem& problem,
                                                     Index first_row) {
  struct Entry {
    GlobalIndex id, number;
  };
  const SparseMatrix& matrix = problem.matrix;
  const Size rows = std::ssize(matrix.row_ids);
  std::unordered_map<GlobalIndex, Index> numbers, directory;
  std::vector<std::vector<Entry>> told(ranks.size()), asked(ranks.size());
  for (Index row = 0; row < rows; ++row) {
    const GlobalIndex id = matrix.row_ids[entry_of_row(row, rows, problem.components)];
    numbers[id] = first_row + row;
    told[id % ranks.size()].push_back({id, first_row + row});
  }
  for (const GlobalIndex id : matrix.columns) {
    if (numbers.try_emplace(id).second) asked[id % ranks.size()].push_back({id});
  }
  for (const auto& entries : ranks.all_to_all(told)) {
    for (const Entry& entry : entries) directory[entry.id] = static_cast<Index>(entry.number);
  }
  asked = ranks.all_to_all(asked);
  for (auto& entries : asked) {
    for (Entry& entry : entries) entry.number = directory[entry.id];
  }
  for (const auto& entries : ranks.all_to_all(asked)) {
    for (const Entry& entry : entries) numbers[entry.id] = static_cast<Index>(entry.number);
  }
  return numbers;
}

BoomerAmg make_hierarchy(const Communicator& ranks, const HypreProblem& problem) {
  const SparseMatrix& matrix = problem.matrix;
  const Size rows = std::ssize(matrix.row_ids);
  const auto first_row = static_cast<Index>(ranks.sum_before(rows));
  const std::unordered_map<GlobalIndex, Index> numbers = hypre_numbers(ranks, problem, first_row);
  LocalMatrix renumbered{.width = static_cast<Index>(matrix.global_rows)};
  for (Size row = 0; row < rows; ++row) {
    const Size entry = entry_of_row(row, rows, problem.components);
    for (Size k = matrix.row_starts[entry]; k < matrix.row_starts[entry + 1]; ++k) {
      renumbered.columns.push_back(numbers.at(matrix.columns[k]));
      renumbered.values.push_back(matrix.values[k]);
    }
    renumbered.row_starts.push_back(std::ssize(renumbered.columns));
  }
  BoomerAmg::Settings settings{problem.components, problem.dimension};
  for (const std::vector<double>& by_entry : problem.modes) {
    std::vector<double>& mode = settings.modes.emplace_back(rows);
    for (Size row = 0; row < rows; ++row) mode[row] = by_entry[entry_of_row(row, rows, problem.components)];
  }
  return {ranks.handle(), first_row, renumbered, settings};
}

class DistributedSolver : public VCycle {
 public:
  DistributedSolver(const Runtime& runtime, const HypreProblem& problem)
      : hierarchy_(make_hierarchy(runtime.communicator(), problem)),
        fixed_(problem.fixed.begin(), problem.fixed.end()),
        components_(problem.components),
        by_row_(problem.matrix.row_ids.size()) {}

  void run(FloatVector& defect, FloatVector& x) override {
    const Size rows = std::ssize(by_row_);
    const std::span<float> b = defect.modify();
    const auto region = x.runtime().time("hypre");
    for (const Index entry : fixed_) b[entry] = 0;
    for (Size row = 0; row < rows; ++row) by_row_[row] = -b[entry_of_row(row, rows, components_)];
    hierarchy_.cycle(by_row_, by_row_);
    const std::span<float> solution = x.write();
    for (Size row = 0; row < rows; ++row) solution[entry_of_row(row, rows, components_)] = by_row_[row];
  }

  bool only_queues() const override { return false; }

 private:
  BoomerAmg hierarchy_;
  std::vector<Index> fixed_;
  int components_;
  std::vector<float> by_row_;
};

}  // namespace

CoarseSolver distributed_solver(const Jacobian& jacobian) {
  HypreProblem problem(jacobian);
  return {std::make_shared<DistributedSolver>(jacobian.space().runtime(), problem), std::move(problem.diagonal)};
}

}  // namespace kiln::internal
