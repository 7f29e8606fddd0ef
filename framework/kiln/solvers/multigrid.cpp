#include "kiln/solvers/multigrid.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "kiln/core/text.hpp"
#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/interpolation.hpp"
#include "kiln/planner/planner.hpp"
#include "kiln/runtime/transport/transport.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/multigrid/degree_levels.hpp"
#include "kiln/solvers/multigrid/schwarz.hpp"

namespace kiln::solvers {

using namespace internal;

namespace {

class Transposed : public FloatLinearOperator {
 public:
  explicit Transposed(Interpolation interpolation) : interpolation_(std::move(interpolation)) {}
  void apply_add(const FloatVector& x, FloatVector& y) const override { interpolation_.apply_transpose_add(x, y); }

 private:
  Interpolation interpolation_;
};

}  // namespace

class Multigrid::Hierarchy {
 public:
  Hierarchy(const Jacobian& jacobian, Smoother smoother, int coarse_cycles)
      : jacobian_(jacobian),
        runtime_(jacobian.space().runtime()),
        defect_(with_ghost_room<float>(runtime_, jacobian.space().size(), "multigrid defect")),
        x_(like(defect_, "multigrid correction")) {
    const auto region = runtime_.time("multigrid set-up");
    top_ = make_level(jacobian, Schwarz::is_wanted(jacobian.space(), smoother), coarse_cycles);
  }

  bool is_due_for_rebuild() { return !versions_ || bottom_->has_drifted(); }

  // Each level follows its own Jacobian, so a change that leaves their values as they are costs no set-up.
  bool still_fits() {
    if (versions_ == versions()) return true;
    const auto region = runtime_.time("multigrid set-up");
    if (!may_keep() || levels_.back()->has_changed()) return false;
    versions_ = versions();
    return true;
  }

  void update(bool from_scratch, const Vector* inverse_diagonal = nullptr) {
    if (!from_scratch && still_fits()) return;
    const auto region = runtime_.time("multigrid set-up");
    const bool remembers = !from_scratch && may_keep(), rebuilds = from_scratch || is_due_for_rebuild();
    versions_.reset();
    has_callers_diagonal_ = inverse_diagonal != nullptr;
    if (rebuilds) {
      forget_recording();
      bottom_->rebuild();
    }
    for (const auto& level : levels_) {
      level->update_relaxation(rebuilds, level == levels_.back() ? inverse_diagonal : nullptr);
      if (level->fit_polynomial(rebuilds, remembers)) forget_recording();
    }
    versions_ = versions();
  }

  const FloatVector& cycle(const Vector& residual) {
    require_same_size("Multigrid", defect_.size(), residual.size());
    update(false);
    // NCCL needs all ranks to record together.
    if (recording_ && runtime_.communicator().any(recorded_launches_ != launch_versions())) forget_recording();
    for_each(runtime_, defect_.size(), kernel::ScaledCopy<double, float>{-1, in(residual), out(defect_)});
    // The first cycle may compile and allocate. Later ones are replayed, since coarse levels cost little but their
    // launches.
    if (cycles_++ == 1 && runtime_.transport().only_queues()) {
      recorded_launches_ = launch_versions();
      recording_ = runtime_.device().record([this] { top_->run(defect_, x_); });
    }
    recording_ ? recording_.replay() : top_->run(defect_, x_);
    return x_;
  }

  const Jacobian& jacobian() const { return jacobian_; }
  bool has_callers_diagonal() const { return has_callers_diagonal_; }

  std::string description() const {
    if (levels_.empty()) return "algebraic";
    return fmt::format("degrees {}; {} smoothing", join(degrees_),
                       levels_.back()->uses_schwarz() ? "Schwarz" : "Jacobi");
  }

 private:
  // A Jacobian that has changed once is likely to change again, and by less.
  bool may_keep() const { return versions_ && !levels_.empty() && Planner::of(runtime_)->keeps_smoothers(); }

  std::vector<Size> versions() const {
    std::vector<Size> all{bottom_->jacobian().version()};
    for (const auto& level : levels_) all.push_back(level->jacobian().version());
    return all;
  }

  std::vector<Size> launch_versions() const {
    std::vector<Size> all;
    all.reserve(levels_.size());
    for (const auto& level : levels_) all.push_back(level->jacobian().launch_version());
    return all;
  }

  void forget_recording() {
    recording_ = {};
    cycles_ = 0;
  }

  std::shared_ptr<VCycle> make_level(const Jacobian& jacobian, bool uses_schwarz, int coarse_cycles) {
    const Space& space = jacobian.space();
    degrees_.push_back(std::to_string(space.degree()));
    if (space.degree() == 1) return bottom_ = std::make_shared<AssembledLevel>(jacobian, coarse_cycles);
    const Space coarse = coarser_space(space);
    const Interpolation up(coarse, space);
    SmoothedLevel::Coarser coarser{make_level(jacobian.on(coarse), uses_schwarz, coarse_cycles),
                                   std::make_shared<Transposed>(up), std::make_shared<Interpolation>(up),
                                   coarse.size()};
    return levels_.emplace_back(std::make_shared<MatrixFreeLevel>(jacobian, uses_schwarz, std::move(coarser)));
  }

  Jacobian jacobian_;
  Runtime runtime_;
  FloatVector defect_, x_;
  std::vector<std::string> degrees_;
  std::vector<std::shared_ptr<MatrixFreeLevel>> levels_;  ///< From coarse to fine.
  std::shared_ptr<AssembledLevel> bottom_;
  std::shared_ptr<VCycle> top_;
  std::optional<std::vector<Size>> versions_;  ///< Nothing until a set-up has succeeded.
  bool has_callers_diagonal_ = false;
  Size cycles_ = 0;
  Recording recording_;
  std::vector<Size> recorded_launches_;
};

Multigrid::Multigrid(const Jacobian& jacobian, Smoother smoother) : Multigrid(jacobian, smoother, 1) {}

Multigrid::Multigrid(const Jacobian& jacobian, Smoother smoother, int coarse_cycles)
    : hierarchy_(std::make_unique<Hierarchy>(jacobian, smoother, coarse_cycles)) {}

Multigrid::~Multigrid() = default;

void Multigrid::apply(const Vector& x, Vector& y) const { copy(cycle(x), y); }

const FloatVector& Multigrid::cycle(const Vector& x) const { return hierarchy_->cycle(x); }

void Multigrid::update() { hierarchy_->update(false); }

void Multigrid::rebuild() { hierarchy_->update(true); }

bool Multigrid::still_fits() { return hierarchy_->has_callers_diagonal() && hierarchy_->still_fits(); }

void Multigrid::set_up(bool from_scratch, const Vector& inverse_diagonal) {
  hierarchy_->update(from_scratch, &inverse_diagonal);
}

bool Multigrid::is_due_for_rebuild() { return hierarchy_->is_due_for_rebuild(); }

bool Multigrid::contracts() const {
  const Jacobian& jacobian = hierarchy_->jacobian();
  Vector error = jacobian.space().vector(), defect = like(error), change = like(error);
  copy(random_vector(constraints_of(jacobian)), error);
  double before = 0;
  for (int cycle = 0; cycle < 3; ++cycle) {
    before = norm(error);
    jacobian.apply(error, defect);
    apply(defect, change);
    axpby(-1, change, 1, error);
  }
  // The margin is for a null vector, which stays as it is.
  return norm(error) <= 1.1 * before;
}

std::string Multigrid::description() const { return hierarchy_->description(); }

}  // namespace kiln::solvers
