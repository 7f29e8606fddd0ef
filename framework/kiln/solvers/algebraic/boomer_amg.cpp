#include "kiln/solvers/algebraic/boomer_amg.hpp"

#include <HYPRE.h>
#include <HYPRE_IJ_mv.h>
#include <HYPRE_parcsr_ls.h>
#include <_hypre_parcsr_ls.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "kiln/core/error.hpp"

namespace kiln::internal {

namespace {

// A hypre that is built for GPUs works there by default. The program may use it too, so its settings are put back.
class OnHost {
 public:
  OnHost() {
    HYPRE_GetMemoryLocation(&memory_);
    HYPRE_GetExecutionPolicy(&execution_);
    HYPRE_SetMemoryLocation(HYPRE_MEMORY_HOST);
    HYPRE_SetExecutionPolicy(HYPRE_EXEC_HOST);
  }
  ~OnHost() {
    HYPRE_SetMemoryLocation(memory_);
    HYPRE_SetExecutionPolicy(execution_);
  }
  OnHost(const OnHost&) = delete;
  OnHost& operator=(const OnHost&) = delete;

 private:
  HYPRE_MemoryLocation memory_ = HYPRE_MEMORY_HOST;
  HYPRE_ExecutionPolicy execution_ = HYPRE_EXEC_HOST;
};

// A vector in both of hypre's guises.
struct HypreVector {
  explicit HypreVector(Index size) {
    HYPRE_IJVectorCreate(MPI_COMM_SELF, 0, size - 1, &handle);
    HYPRE_IJVectorSetObjectType(handle, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(handle);
    HYPRE_IJVectorAssemble(handle);
    HYPRE_IJVectorGetObject(handle, reinterpret_cast<void**>(&object));
  }
  ~HypreVector() { HYPRE_IJVectorDestroy(handle); }
  HypreVector(const HypreVector&) = delete;
  HypreVector& operator=(const HypreVector&) = delete;

  double* values() const { return hypre_VectorData(hypre_ParVectorLocalVector(object)); }

  HYPRE_IJVector handle = nullptr;
  HYPRE_ParVector object = nullptr;
};

HYPRE_IJMatrix make_matrix(const LocalMatrix& rows) {
  const Index last = rows.rows() - 1;
  HYPRE_IJMatrix matrix = nullptr;
  HYPRE_IJMatrixCreate(MPI_COMM_SELF, 0, last, 0, last, &matrix);
  HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
  std::vector<HYPRE_Int> lengths(rows.rows()), on_other_ranks(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row)
    lengths[row] = static_cast<HYPRE_Int>(rows.row_starts[row + 1] - rows.row_starts[row]);
  HYPRE_IJMatrixSetDiagOffdSizes(matrix, lengths.data(), on_other_ranks.data());
  HYPRE_IJMatrixInitialize(matrix);
  std::vector<HYPRE_BigInt> ids(rows.rows());
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<HYPRE_BigInt> columns(rows.columns.begin(), rows.columns.end());
  HYPRE_IJMatrixSetValues(matrix, rows.rows(), lengths.data(), ids.data(), columns.data(), rows.values.data());
  HYPRE_IJMatrixAssemble(matrix);
  return matrix;
}

// On the coarsest level too, where elimination would fail for a singular matrix.
void relax_by(HYPRE_Solver solver, int method) {
  constexpr int on_coarsest = 3;
  HYPRE_BoomerAMGSetRelaxType(solver, method);
  HYPRE_BoomerAMGSetCycleRelaxType(solver, method, on_coarsest);
  HYPRE_BoomerAMGSetCycleNumSweeps(solver, 4, on_coarsest);
}

void configure(HYPRE_Solver solver, const BoomerAmg::Settings& settings) {
  constexpr int hmis = 10, extended_plus_i = 6, symmetric_l1_gauss_seidel = 8;
  HYPRE_BoomerAMGSetCoarsenType(solver, hmis);
  HYPRE_BoomerAMGSetInterpType(solver, extended_plus_i);
  HYPRE_BoomerAMGSetPMaxElmts(solver, 4);
  HYPRE_BoomerAMGSetMaxCoarseSize(solver, settings.coarsest_rows);
  HYPRE_BoomerAMGSetNumFunctions(solver, settings.components);
  HYPRE_BoomerAMGSetStrongThreshold(solver, settings.dimension == 3 ? 0.5 : 0.25);
  relax_by(solver, symmetric_l1_gauss_seidel);
}

// Each mode of the near-null space becomes one more unknown at each coarse node. A slender body, for example, bends by
// turning its parts, and so its coarse levels need rotations.
void interpolate_modes(HYPRE_Solver solver, std::vector<HYPRE_ParVector>& modes) {
  // Some of the new unknowns have empty rows, which the l1 smoothers refuse.
  constexpr int symmetric_gauss_seidel = 6;
  relax_by(solver, symmetric_gauss_seidel);
  constexpr int by_row_sums = 4, global_matrix_method = 2;
  HYPRE_BoomerAMGSetNodal(solver, by_row_sums);
  HYPRE_BoomerAMGSetNodalDiag(solver, 1);
  HYPRE_BoomerAMGSetStrongThreshold(solver, 0.1);
  HYPRE_BoomerAMGSetInterpVecVariant(solver, global_matrix_method);
  HYPRE_BoomerAMGSetInterpVecQMax(solver, 4);
  HYPRE_BoomerAMGSetInterpVectors(solver, static_cast<int>(modes.size()), modes.data());
}

LocalMatrix copy_of(hypre_ParCSRMatrix* matrix) {
  const hypre_CSRMatrix* local = hypre_ParCSRMatrixDiag(matrix);
  const HYPRE_Int *starts = hypre_CSRMatrixI(local), rows = hypre_CSRMatrixNumRows(local);
  return {static_cast<Index>(hypre_CSRMatrixNumCols(local)),
          {starts, starts + rows + 1},
          {hypre_CSRMatrixJ(local), hypre_CSRMatrixJ(local) + starts[rows]},
          {hypre_CSRMatrixData(local), hypre_CSRMatrixData(local) + starts[rows]}};
}

}  // namespace

struct BoomerAmg::Handles {
  explicit Handles(const LocalMatrix& rows) : b(rows.rows()), x(rows.rows()), matrix(make_matrix(rows)) {
    HYPRE_IJMatrixGetObject(matrix, reinterpret_cast<void**>(&a));
    HYPRE_BoomerAMGCreate(&solver);
  }
  ~Handles() {
    HYPRE_BoomerAMGDestroy(solver);
    HYPRE_IJMatrixDestroy(matrix);
  }

  hypre_ParAMGData* data() const { return reinterpret_cast<hypre_ParAMGData*>(solver); }

  HypreVector b, x;
  std::deque<HypreVector> modes;
  std::vector<HYPRE_ParVector> mode_objects;
  HYPRE_IJMatrix matrix;
  HYPRE_ParCSRMatrix a = nullptr;
  HYPRE_Solver solver = nullptr;
};

BoomerAmg::BoomerAmg(const LocalMatrix& rows, const Settings& settings) {
  // It is never finalised, because the program may use hypre too.
  HYPRE_Init();
  const OnHost on_host;
  HYPRE_ClearAllErrors();
  handles_ = std::make_unique<Handles>(rows);
  configure(handles_->solver, settings);
  for (const std::vector<double>& values : settings.modes) {
    const HypreVector& mode = handles_->modes.emplace_back(rows.rows());
    std::ranges::copy(values, mode.values());
    handles_->mode_objects.push_back(mode.object);
  }
  if (!settings.modes.empty()) interpolate_modes(handles_->solver, handles_->mode_objects);
  const int status = HYPRE_BoomerAMGSetup(handles_->solver, handles_->a, handles_->b.object, handles_->x.object);
  if (status != 0)
    throw Error("hypre could not set up the coarse solver (code {}). Try the Jacobi preconditioner.", status);
}

BoomerAmg::~BoomerAmg() {
  const OnHost on_host;
  handles_.reset();
}

int BoomerAmg::levels() const { return hypre_ParAMGDataNumLevels(handles_->data()); }

LocalMatrix BoomerAmg::matrix(int level) const { return copy_of(hypre_ParAMGDataAArray(handles_->data())[level]); }

LocalMatrix BoomerAmg::prolongation(int level) const {
  return copy_of(hypre_ParAMGDataPArray(handles_->data())[level]);
}

}  // namespace kiln::internal
