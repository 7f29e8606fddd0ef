#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/algebraic/boomer_amg.hpp"
#include "kiln/solvers/algebraic/coarse_solver.hpp"
#include "kiln/solvers/algebraic/whole_matrix.hpp"
#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {

namespace {

constexpr int dense_rows = 200;

class DenseSolver : public VCycle {
 public:
  DenseSolver(const Device& device, const LocalMatrix& matrix) : inverse_(device, negated_inverse(matrix)) {}

  void run(FloatVector& defect, FloatVector& x) override { inverse_.apply(defect, x); }
  bool only_queues() const override { return true; }

 private:
  static LocalMatrix negated_inverse(const LocalMatrix& matrix) {
    std::vector<double> inverse = generalized_inverse(matrix.dense(), matrix.rows());
    for (double& entry : inverse) entry = -entry;
    return LocalMatrix::from_dense(inverse, matrix.rows());
  }

  DeviceMatrix inverse_;
};

// Divided by its rows' absolute sums, a matrix has no eigenvalue above 1. Taking the sums of the matrix scaled to a
// unit diagonal makes the units of the unknowns irrelevant.
Chebyshev row_sum_smoother(const Runtime& runtime, const LocalMatrix& matrix) {
  std::vector<double> scales = matrix.diagonal();
  for (double& scale : scales) scale = scale == 0 ? 0 : 1 / std::sqrt(std::abs(scale));
  FloatVector inverse(runtime, matrix.rows(), "coarse diagonal");
  const std::span<float> values = inverse.write();
  for (Index row = 0; row < matrix.rows(); ++row) {
    double total = 0;
    for (Size k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
      total += std::abs(matrix.values[k]) * scales[matrix.columns[k]];
    }
    values[row] = static_cast<float>(total == 0 ? 0 : scales[row] / total);
  }
  return {.degree = 3, .lowest = 0.1, .highest = 1, .inverse_diagonal = std::move(inverse)};
}

std::shared_ptr<VCycle> algebraic_cycle(const Runtime& runtime, const BoomerAmg& hierarchy, int depth,
                                        const LocalMatrix& matrix) {
  const Device& device = runtime.device();
  if (matrix.rows() <= dense_rows) return std::make_shared<DenseSolver>(device, matrix);
  SmoothedLevel::Coarser coarser;
  if (depth + 1 < hierarchy.levels()) {
    const LocalMatrix prolongation = hierarchy.prolongation(depth);
    coarser = {algebraic_cycle(runtime, hierarchy, depth + 1, hierarchy.matrix(depth + 1)),
               std::make_shared<DeviceMatrix>(device, prolongation.transposed()),
               std::make_shared<DeviceMatrix>(device, prolongation), prolongation.width};
  }
  auto level =
      std::make_shared<SmoothedLevel>(runtime, matrix.rows(), std::make_shared<DeviceMatrix>(device, matrix), coarser);
  level->set_smoother(row_sum_smoother(runtime, matrix));
  return level;
}

std::shared_ptr<VCycle> whole_cycle(const Runtime& runtime, const LocalMatrix& matrix,
                                    const BoomerAmg::Settings& settings) {
  if (matrix.rows() <= dense_rows) return std::make_shared<DenseSolver>(runtime.device(), matrix);
  return algebraic_cycle(runtime, {MPI_COMM_SELF, 0, matrix, settings}, 0, matrix);
}

class ReplicatedSolver : public VCycle {
 public:
  ReplicatedSolver(const Runtime& runtime, const CoarseProblem& problem)
      : runtime_(runtime),
        gathered_(runtime, problem.matrix.global_rows, "coarse defect"),
        defect_(like(gathered_, "coarse defect")),
        x_(like(gathered_, "coarse correction")) {
    const Communicator& ranks = runtime.communicator();
    std::vector<Index> ids(problem.matrix.row_ids.begin(), problem.matrix.row_ids.end());
    counts_ = ranks.all_gather(std::vector<int>{static_cast<int>(ids.size())});
    offsets_.resize(counts_.size());
    std::exclusive_scan(counts_.begin(), counts_.end(), offsets_.begin(), 0);

    WholeMatrix whole = whole_matrix(ranks, problem.matrix);
    std::vector<Index>& sources = whole.sources;
    BoomerAmg::Settings settings{problem.components, problem.dimension, dense_rows};
    for (const std::vector<double>& mine : problem.modes) {
      const std::vector<double> all = ranks.all_gather(mine);
      std::vector<double>& mode = settings.modes.emplace_back();
      for (const Index source : sources) mode.push_back(all[source]);
    }
    ranks.agree([&] { whole_ = whole_cycle(runtime, whole.matrix, settings); });

    std::vector<Index> fixed_ids;
    for (const Index row : problem.fixed) fixed_ids.push_back(std::exchange(ids[row], -1));
    for (const Index id : ranks.all_gather(fixed_ids)) sources[id] = -1;
    sources_ = Array<Index>(runtime.device(), sources, "coarse order");
    ids_ = Array<Index>(runtime.device(), ids, "coarse order");
  }

  void run(FloatVector& defect, FloatVector& x) override {
    for_each(runtime_, defect_.size(), kernel::Select{in(sources_), in(gather(defect)), out(defect_)});
    whole_->run(defect_, x_);
    for_each(runtime_, x.size(), kernel::Select{in(ids_), in(x_), out(x)});
  }

  bool only_queues() const override { return counts_.size() == 1; }

 private:
  const FloatVector& gather(const FloatVector& mine) {
    if (counts_.size() == 1) return mine;  // NOLINT(bugprone-return-const-ref-from-parameter): never a temporary
    const std::span<const float> values = mine.read();
    const auto region = runtime_.time("reduce");
    MPI_Allgatherv(values.data(), static_cast<int>(values.size()), MPI_FLOAT, gathered_.write().data(), counts_.data(),
                   offsets_.data(), MPI_FLOAT, runtime_.communicator().handle());
    return gathered_;
  }

  Runtime runtime_;
  std::vector<int> counts_, offsets_;
  Array<Index> sources_, ids_;  ///< Negative for fixed unknowns.
  FloatVector gathered_, defect_, x_;
  std::shared_ptr<VCycle> whole_;
};

}  // namespace

std::shared_ptr<VCycle> replicated_solver(const Runtime& runtime, const CoarseProblem& problem) {
  return std::make_shared<ReplicatedSolver>(runtime, problem);
}

bool replicates(const Runtime& runtime, GlobalIndex rows) {
  const bool reproducible = runtime.options().reproducible;
  const GlobalIndex most = reproducible ? 2'000'000 : std::numeric_limits<Index>::max();
  if (rows > most) {
    throw InputError(
        "{}ultigrid takes at most {} unknowns of degree 1, and this mesh has {}. Use the Jacobi "
        "preconditioner, or fewer elements of a higher degree.",
        reproducible ? "In reproducible mode, m" : "M", format_count(most), format_count(rows));
  }
  // Beyond these sizes, repeating the work on every rank costs more than hypre's messages and host cycle do.
  return reproducible || runtime.communicator().size() == 1 || rows <= (runtime.device().is_gpu() ? 1'000'000 : 20'000);
}

}  // namespace kiln::internal
