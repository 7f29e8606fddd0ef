#include "kiln/solvers/multigrid.hpp"

#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "kiln/core/text.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/interpolation.hpp"
#include "kiln/solvers/coarse_solver.hpp"
#include "kiln/solvers/schwarz.hpp"
#include "kiln/solvers/spectrum.hpp"

namespace kiln::solvers {

using namespace internal;

namespace {

double knob(const char* name, double value) { return std::getenv(name) ? std::atof(std::getenv(name)) : value; }

Constraints constraints_of(const Jacobian& jacobian) {
  return jacobian.constraints() ? *jacobian.constraints() : Constraints(jacobian.space());
}

class Transposed : public FloatLinearOperator {
 public:
  explicit Transposed(Interpolation interpolation) : interpolation_(std::move(interpolation)) {}
  void apply_add(const FloatVector& x, FloatVector& y) const override { interpolation_.apply_transpose_add(x, y); }

 private:
  Interpolation interpolation_;
};

// Degree 1.
class AssembledLevel : public Cycle {
 public:
  explicit AssembledLevel(Jacobian jacobian)
      : jacobian_(std::move(jacobian)),
        is_replicated_(replicates(jacobian_.space().runtime(), jacobian_.space().global_size())) {}

  void cancel(FloatVector& defect, FloatVector& x) override { solver_->cancel(defect, x); }
  bool only_queues() const override { return solver_->only_queues(); }

  bool has_drifted() const {
    const Vector now = jacobian_.diagonal();
    return reduce(now.runtime(), now.size(), kernel::CountChanges{4.0 / 3, in(*diagonal_), in(now)})[0] > 0;
  }

  void rebuild() {
    const Space& space = jacobian_.space();
    const auto region = space.runtime().time("coarse");
    const Constraints constraints = constraints_of(jacobian_);
    const CoarseProblem problem{jacobian_.matrix(), constraints.fixed(), space.components(), space.dimension()};
    solver_ = (is_replicated_ ? replicated_solver : distributed_solver)(space.runtime(), problem);
    diagonal_ = diagonal_of(space.runtime(), problem.matrix);
  }

 private:
  static Vector diagonal_of(const Runtime& runtime, const SparseMatrix& matrix) {
    Vector diagonal(runtime, std::ssize(matrix.row_ids), "coarse diagonal");
    const std::span<double> values = diagonal.write();
    for (Size row = 0; row < diagonal.size(); ++row) {
      values[row] = 0;
      for (Size k = matrix.row_starts[row]; k < matrix.row_starts[row + 1]; ++k) {
        if (matrix.columns[k] == matrix.row_ids[row]) values[row] = matrix.values[k];
      }
    }
    return diagonal;
  }

  Jacobian jacobian_;
  bool is_replicated_;
  std::optional<Vector> diagonal_;
  std::shared_ptr<Cycle> solver_;
};

class MatrixFreeLevel : public Level {
 public:
  MatrixFreeLevel(const Jacobian& jacobian, bool uses_schwarz, Coarser coarser)
      : Level(jacobian.space().runtime(), jacobian.space().size(), std::make_shared<Jacobian>(jacobian),
              std::move(coarser)),
        jacobian_(jacobian),
        uses_schwarz_(uses_schwarz && Schwarz::suits(jacobian.space())),
        noise_(noise(constraints_of(jacobian))) {}

  bool uses_schwarz() const { return uses_schwarz_; }

  void update(bool rebuilds) {
    Chebyshev smoother;
    if (uses_schwarz_) {
      if (rebuilds) schwarz_ = std::make_shared<Schwarz>(jacobian_, inverse_diagonal());
      smoother.approximate_inverse = schwarz_;
    } else {
      copy(inverse_diagonal(), smoother.inverse_diagonal.emplace(like(noise_, "multigrid diagonal")));
    }
    const auto relax = [&](const FloatVector& r, FloatVector& z) {
      uses_schwarz_ ? schwarz_->apply(r, z) : multiply(*smoother.inverse_diagonal, r, z);
    };
    constexpr int lanczos_steps = 16;
    const double highest = estimate_spectrum<float>(jacobian_, relax, noise_, lanczos_steps).highest;
    // With no positive eigenvalue there is nothing to smooth, or the Krylov method will find the operator at fault.
    smoother.highest = highest > 0 ? 1.1 * highest : 1;
    smoother.degree = knob(uses_schwarz_ ? "KS" : "KJ", 4);
    smoother.lowest = smoother.highest * knob(uses_schwarz_ ? "LS" : "LJ", 0.04);
    if (knob("V", 0)) fmt::print("p={} highest {}\n", jacobian_.space().degree(), highest);
    set_smoother(std::move(smoother));
  }

 private:
  Vector inverse_diagonal() const {
    Vector inverse = jacobian_.diagonal();
    invert(inverse);
    constraints_of(jacobian_).fill(inverse);
    return inverse;
  }

  Jacobian jacobian_;
  bool uses_schwarz_;
  FloatVector noise_;
  SharedOperator schwarz_;
};

}  // namespace

class Multigrid::Hierarchy {
 public:
  Hierarchy(const Jacobian& jacobian, Smoother smoother)
      : jacobian_(jacobian),
        runtime_(jacobian.space().runtime()),
        defect_(runtime_, jacobian.space().size(), "multigrid defect"),
        x_(like(defect_, "multigrid correction")) {
    const auto region = runtime_.time("multigrid set-up");
    top_ = make_level(
        jacobian, smoother == Smoother::schwarz || (smoother == Smoother::automatic && jacobian.space().degree() >= 4));
  }

  void discard() { version_.reset(); }

  const FloatVector& cycle(const Vector& residual) {
    require_same_size("Multigrid", defect_.size(), residual.size());
    if (version_ != jacobian_.version()) update();
    for_each(runtime_, defect_.size(), kernel::ScaledCopy<double, float>{-1, in(residual), out(defect_)});
    // The first cycle may compile and allocate. Later ones are replayed, since coarse levels cost little but their
    // launches.
    if (cycles_++ == 1 && runtime_.communicator().size() == 1 && top_->only_queues()) {
      recording_ = runtime_.device().record([this] { top_->cancel(defect_, x_); });
    }
    recording_ ? recording_.replay() : top_->cancel(defect_, x_);
    return x_;
  }

  const Jacobian& jacobian() const { return jacobian_; }

  std::string description() const {
    if (levels_.empty()) return "algebraic";
    return fmt::format("degrees {}; {} smoothing", join(degrees_),
                       levels_.back()->uses_schwarz() ? "Schwarz" : "Jacobi");
  }

 private:
  std::shared_ptr<Cycle> make_level(const Jacobian& jacobian, bool uses_schwarz) {
    const Space& space = jacobian.space();
    degrees_.push_back(std::to_string(space.degree()));
    if (space.degree() == 1) return bottom_ = std::make_shared<AssembledLevel>(jacobian);
    const Space coarse = space.with_degree((space.degree() + int(knob("UP", 0))) / 2);
    const Interpolation up(coarse, space);
    std::optional<Quadrature> rule;
    if (knob("GAUSS", 0) && coarse.degree() == 1) rule = Quadrature::gauss(2);
    Level::Coarser coarser{make_level(jacobian.on(coarse, rule), uses_schwarz), std::make_shared<Transposed>(up),
                           std::make_shared<Interpolation>(up), coarse.size()};
    return levels_.emplace_back(std::make_shared<MatrixFreeLevel>(jacobian, uses_schwarz, std::move(coarser)));
  }

  void update() {
    const auto region = runtime_.time("multigrid set-up");
    const bool rebuilds = !version_ || bottom_->has_drifted();
    version_.reset();
    recording_ = {};
    cycles_ = 0;
    if (rebuilds) bottom_->rebuild();
    for (const auto& level : levels_) level->update(rebuilds);
    version_ = jacobian_.version();
  }

  Jacobian jacobian_;
  Runtime runtime_;
  FloatVector defect_, x_;
  std::vector<std::string> degrees_;
  std::vector<std::shared_ptr<MatrixFreeLevel>> levels_;  ///< From coarse to fine.
  std::shared_ptr<AssembledLevel> bottom_;
  std::shared_ptr<Cycle> top_;
  std::optional<Size> version_;
  Size cycles_ = 0;
  Recording recording_;
};

Multigrid::Multigrid(const Jacobian& jacobian, Smoother smoother)
    : hierarchy_(std::make_unique<Hierarchy>(jacobian, smoother)) {}

Multigrid::~Multigrid() = default;

void Multigrid::apply(const Vector& x, Vector& y) const { copy(hierarchy_->cycle(x), y); }

void Multigrid::apply_add(const Vector& x, Vector& y) const {
  Vector product = like(x);
  apply(x, product);
  axpby(1, product, 1, y);
}

void Multigrid::rebuild() { hierarchy_->discard(); }

bool Multigrid::contracts() const {
  const Jacobian& jacobian = hierarchy_->jacobian();
  Vector error = jacobian.space().vector(), defect = like(error), change = like(error);
  copy(noise(constraints_of(jacobian)), error);
  double before = 0;
  for (int cycle = 0; cycle < 3; ++cycle) {
    before = norm(error);
    jacobian.apply(error, defect);
    apply(defect, change);
    axpby(-1, change, 1, error);
  }
  // A null vector stays as it is.
  return norm(error) <= 1.1 * before;
}

std::string Multigrid::description() const { return hierarchy_->description(); }

}  // namespace kiln::solvers
