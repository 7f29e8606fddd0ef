#include "kiln/solvers/linear/preconditioner_choice.hpp"

#include <utility>

#include "kiln/planner/planner.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::internal {

using solvers::Preconditioner;
using solvers::PreconditionerBase;

namespace {

/// Keeps a user's preconditioner from moving fixed values, which the residual would not show.
class OnFreeUnknowns : public PreconditionerBase {
 public:
  OnFreeUnknowns(std::unique_ptr<PreconditionerBase> inner, Constraints constraints)
      : inner_(std::move(inner)), constraints_(std::move(constraints)) {
    if (!inner_) throw InputError("The solver's make_preconditioner returned a null pointer.");
  }

  void apply(const Vector& x, Vector& y) const override {
    inner_->apply(x, y);
    constraints_.fill(y);
  }
  void rebuild() override { inner_->rebuild(); }
  void update() override { inner_->update(); }
  bool is_due_for_rebuild() override { return inner_->is_due_for_rebuild(); }
  std::string name() const override { return inner_->name(); }

 private:
  std::unique_ptr<PreconditionerBase> inner_;
  Constraints constraints_;
};

}  // namespace

PreconditionerChoice::PreconditionerChoice(Jacobian jacobian, const solvers::Options& options,
                                           const NullSpace& null_space, bool is_linear)
    : jacobian_(std::move(jacobian)),
      null_space_(null_space),
      wanted_(options.preconditioner),
      smoother_(options.smoother),
      coarse_cycles_(options.coarse_cycles),
      is_linear_(is_linear) {
  if (wanted_ == Preconditioner::direct) direct_ = std::make_unique<DirectSolver>(jacobian_, null_space_, jacobi_);
  if (jacobian_.space().has_fields()) {
    const bool uses_blocks =
        !options.make_preconditioner && (wanted_ == Preconditioner::automatic || wanted_ == Preconditioner::multigrid);
    const solvers::Options for_blocks{.preconditioner = uses_blocks ? wanted_ : Preconditioner::jacobi,
                                      .smoother = smoother_};
    blocks_ = std::make_unique<BlockPreconditioner>(jacobian_, for_blocks, is_linear);
  }
  if (!options.make_preconditioner) return;
  users_ = std::make_unique<OnFreeUnknowns>(options.make_preconditioner(jacobian_), *jacobian_.constraints());
}

const Vector& PreconditionerChoice::update_diagonal(bool from_scratch) {
  if (blocks_) from_scratch ? blocks_->rebuild() : blocks_->update();
  Vector diagonal = blocks_ ? blocks_->diagonal() : jacobian_.diagonal();
  jacobian_.constraints()->fill(diagonal);
  jacobi_ = solvers::Jacobi(std::move(diagonal));
  return inverse_diagonal();
}

bool PreconditionerChoice::is_ill_conditioned() const {
  // In these steps the estimate for a stiffness matrix reaches about 300. That for a short time step stays low.
  constexpr int steps = 20, most_condition_for_jacobi = 50;
  const auto relax = [&](const Vector& r, Vector& z) { jacobi_.apply(r, z); };
  return has_wider_spectrum(most_condition_for_jacobi, jacobian_, relax, random_vector(*jacobian_.constraints()),
                            steps);
}

bool PreconditionerChoice::wants_direct() const {
  if (wanted_ != Preconditioner::automatic) return wanted_ == Preconditioner::direct;
  const Space& space = jacobian_.space();
  // A factorisation in each of Newton's steps would cost more than iterating does.
  if (!is_linear_ || !space.shared_nodes()->mesh) return false;
  return Planner::of(space.runtime())
      ->wants_direct(static_cast<double>(space.global_size()), DirectSolver::matrix_entries(space),
                     [&] { return is_ill_conditioned(); });
}

bool PreconditionerChoice::may_use_multigrid() const {
  const bool is_allowed = wanted_ == Preconditioner::automatic || wanted_ == Preconditioner::multigrid;
  return is_allowed && !users_ && !blocks_ && jacobian_.space().shared_nodes()->mesh;
}

bool PreconditionerChoice::wants_multigrid() const {
  if (wanted_ != Preconditioner::automatic) return wanted_ == Preconditioner::multigrid;
  const Space& space = jacobian_.space();
  if (!space.shared_nodes()->mesh) return false;
  return Planner::of(space.runtime())->wants_multigrid(space.global_size(), [&] { return is_ill_conditioned(); });
}

void PreconditionerChoice::rebuild_direct() {
  if (!direct_) direct_ = std::make_unique<DirectSolver>(jacobian_, null_space_, jacobi_);
  built_ = direct_.get();
  built_->rebuild();
}

void PreconditionerChoice::choose_for_fields() {
  if (wanted_ == Preconditioner::direct) return rebuild_direct();
  if (wanted_ == Preconditioner::none) return;
  if (const std::optional<std::string> field = blocks_->field_without_diagonal()) {
    if (wanted_ == Preconditioner::automatic && DirectSolver::is_affordable(jacobian_.space())) return rebuild_direct();
    throw SolveError(
        "Some equations of the field '{}' do not depend on it, and it is no scalar that first derivatives tie to "
        "another field, as a pressure is. If the problem is well posed, the preconditioner `direct` solves it.",
        *field);
  }
  if (wanted_ != Preconditioner::jacobi) built_ = blocks_.get();
  // What defeats multigrid is advection, of which the Schur complement's estimate knows nothing either.
  if (blocks_->has_lost_multigrid() && patience()) {
    tell("without multigrid, iteration on several fields is slow, so a direct solver takes over.");
    rebuild_direct();
  }
}

void PreconditionerChoice::rebuild() {
  built_ = users_.get();
  has_fallen_back_ = false;
  if (users_) return users_->rebuild();
  if (blocks_) return choose_for_fields();
  if (wants_direct()) rebuild_direct();
  if (!wants_multigrid()) return;
  if (!multigrid_) multigrid_ = std::make_unique<solvers::Multigrid>(jacobian_, smoother_, coarse_cycles_);
  built_ = multigrid_.get();
  multigrid_->set_up(true, inverse_diagonal());
  if (wanted_ == Preconditioner::automatic && !jacobian_.is_symmetric() && !multigrid_->contracts()) fall_back();
}

bool PreconditionerChoice::still_fits() { return uses_multigrid() && multigrid_->still_fits(); }

void PreconditionerChoice::update() {
  if (uses_multigrid()) return multigrid_->set_up(false, inverse_diagonal());
  if (built_ != nullptr && built_ != blocks_.get()) built_->update();
}

bool PreconditionerChoice::is_due_for_rebuild() {
  if (blocks_ && blocks_->is_due_for_rebuild()) return true;
  // The direct solver's updates keep nothing, and a rebuild would go back to the iteration that stalled.
  const bool has_turned_direct = kind() == Preconditioner::direct && wanted_ != Preconditioner::direct;
  return built_ != nullptr && !has_turned_direct && built_->is_due_for_rebuild();
}

bool PreconditionerChoice::fall_back() {
  if (wanted_ != Preconditioner::automatic || !uses_multigrid()) return false;
  built_ = nullptr;
  has_fallen_back_ = true;
  tell("multigrid does not converge for this operator, so the preconditioner is Jacobi.");
  return true;
}

std::optional<int> PreconditionerChoice::patience() const {
  const bool is_open = wanted_ == Preconditioner::automatic && !users_ && kind() != Preconditioner::direct;
  if (!is_open || !DirectSolver::is_affordable(jacobian_.space())) return {};
  // Several times what either takes on a problem that suits it.
  return kind() == Preconditioner::multigrid ? 200 : 2000;
}

bool PreconditionerChoice::turn_direct() {
  if (!patience()) return false;
  tell("iteration stalls on this problem, so a direct solver takes over.");
  rebuild_direct();
  return true;
}

std::optional<bool> PreconditionerChoice::is_positive_definite() const {
  return kind() == Preconditioner::direct ? std::optional(direct_->is_positive_definite()) : std::nullopt;
}

void PreconditionerChoice::tell(const std::string& notice) {
  if (told_.insert(notice).second) jacobian_.space().runtime().log().notice("{}", notice);
}

const LinearOperator& PreconditionerChoice::active() const {
  if (built_ != nullptr) return *built_;
  return wanted_ == Preconditioner::none ? identity_ : jacobi_;
}

Preconditioner PreconditionerChoice::kind() const {
  if (built_ != nullptr && built_ == direct_.get()) return Preconditioner::direct;
  if (built_ != nullptr) return users_ ? Preconditioner::automatic : Preconditioner::multigrid;
  return wanted_ == Preconditioner::none ? wanted_ : Preconditioner::jacobi;
}

std::string PreconditionerChoice::name() const {
  if (built_ != nullptr) return built_->name();
  return wanted_ == Preconditioner::none ? "no preconditioner" : "Jacobi";
}

}  // namespace kiln::internal
