// A solve that ends without a warning or an error is right, whatever the units, contrasts, shapes and first guesses.
#include <numeric>
#include <random>

#include "kiln/core/system.hpp"
#include "tests/solvers/problems.hpp"

namespace kiln::solvers {
namespace {

struct Ranges {
  double contrast, slenderness;
  /// Whether there are now and then enough unknowns for `auto` to take multigrid.
  bool has_large_meshes;
};

/// A random bar, with a random problem on it.
class Bar {
 public:
  Bar(const Runtime& runtime, int seed, const Ranges& ranges) : random_(seed), runtime_(runtime) {
    length_ = between(1e-6, 1e4);
    thickness_ = length_ / between(1, ranges.slenderness);
    const double softest = between(1e-9, 1e11), contrast = one_in(2) ? ranges.contrast : between(1, ranges.contrast);
    for (double& each : stiffness_) each = one_in(2) ? softest : softest * contrast;
    size_ = between(1e-9, 1e6);
    offset_ = one_in(2) ? 0 : size_ * between(1e-3, 1e3);
    const bool is_large = one_in(12) && ranges.has_large_meshes;
    const Box box{.elements = {is_large ? 48 : 3 * (1 + Size(random_() % 5)), is_large ? 16 : 1 + Size(random_() % 4)},
                  .lower = {0, -thickness_ / 2},
                  .upper = {length_, thickness_ / 2}};
    space_.emplace(runtime, box_mesh(runtime.communicator(), box), SpaceOptions{2, seed % 3 == 0 ? 1 : 2});
    fixed_.emplace(*space_);
    seed % 3 == 0 ? conduct() : seed % 3 == 1 ? bend() : react();
    description = fmt::format("seed {}: {} with {} unknowns, slenderness {:.3g}, layers {:.3g} {:.3g} {:.3g}", seed,
                              form_->name(), space_->global_size(), length_ / thickness_, stiffness_[0], stiffness_[1],
                              stiffness_[2]);
  }

  /// The largest error of a component, as a share of its size.
  double error_after_solve(Preconditioner preconditioner) {
    Vector u = space_->vector();
    const std::vector<double> coordinates = space_->coordinates();
    const Size nodes = space_->nodes();
    const std::span<double> guess = u.write();
    for (Size i = 0; i < u.size(); ++i)
      guess[i] = guess_[i / nodes] * (1 + std::sin(7 * coordinates[i % nodes] / length_) / 2);
    Operator f(*space_, *form_);
    f.set_near_null_space(is_displacement_ ? rigid_rotations : NearNullSpace());
    solve(f, *fixed_, u,
          {.preconditioner = preconditioner,
           .max_iterations = preconditioner == Preconditioner::automatic ? 10000 : 600,
           .max_newton_iterations = 50,
           .progress = false});

    double worst = 0;
    for (int c = 0; c < space_->components(); ++c) {
      double error = 0, size = 0;
      for (Size n = 0; n < nodes; ++n) {
        const double exact = exact_(c, coordinates[n], coordinates[nodes + n]);
        error = std::max(error, std::abs(u.read()[c * nodes + n] - exact));
        size = std::max(size, std::abs(exact));
      }
      worst = std::max(worst, runtime_.communicator().max(error) / runtime_.communicator().max(size));
    }
    return worst;
  }

  std::string description;

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  /// Evenly in the logarithm.
  double between(double least, double most) { return least * std::pow(most / least, std::ldexp(random_(), -32)); }

  /// The integral from 0 to x of (x - s)^power / stiffness(s), for a power of 0 or 1.
  double compliance(double x, int power = 0) const {
    double sum = 0;
    for (int k = 0; k < 3; ++k) {
      const double from = std::min(x, k * length_ / 3), to = std::min(x, (k + 1) * length_ / 3);
      sum += (to - from) * (power == 0 ? 1 : x - (from + to) / 2) / stiffness_[k];
    }
    return sum;
  }

  void use(const std::string& name, double load) {
    form_ = QFunction::from_file(runtime_, KILN_SOURCE_DIR "/tests/solvers/layered_forms.hpp", "forms::" + name);
    form_->set("length", length_).set("stiffness", stiffness_).set("load", load);
    for (double& each : guess_) each = one_in(2) ? 0 : size_ * between(1e-3, 1e6);
  }

  void conduct() {
    const double flux = size_ / compliance(length_);
    const bool has_two_ends = one_in(2);
    use("LayeredHeat", has_two_ends ? 0 : flux);
    fixed_->fix("xmin", offset_);
    if (has_two_ends) fixed_->fix("xmax", offset_ + size_);
    exact_ = [=, this](int, double x, double) { return offset_ + flux * compliance(x); };
  }

  void bend() {
    const double pull = size_ * between(1e-2, 1e2) / compliance(length_);
    const double bending = offset_ > 0 && one_in(2) ? 0 : size_ / compliance(length_, 1);
    use("LayeredBeam", pull);
    form_->set("bending", bending);
    is_displacement_ = true;
    fixed_->fix("xmin", 0.0, 0).fix("xmin", offset_, 1);
    exact_ = [=, this](int c, double x, double y) {
      return c == 0 ? (pull - bending * y) * compliance(x) : offset_ + bending * compliance(x, 1);
    };
  }

  void react() {
    const double flux = size_ / compliance(length_), unit = between(1e-9, 1e9);
    use("LayeredPair", flux);
    form_->set("unit", unit).set("scale", flux / length_ * between(1e-12, 1e12)).set("coupling", one_in(2) ? 0 : 1e-3);
    guess_[1] = one_in(2) ? 0 : unit * between(0.1, 100);
    fixed_->fix("xmin", offset_, 0);
    exact_ = [=, this](int c, double x, double) { return c == 0 ? offset_ + flux * compliance(x) : 2 * unit; };
  }

  std::mt19937 random_;
  Runtime runtime_;
  double length_, thickness_, size_, offset_;
  std::vector<double> stiffness_ = std::vector<double>(3);
  std::array<double, 2> guess_{};
  bool is_displacement_ = false;
  std::optional<Space> space_;
  std::optional<Constraints> fixed_;
  std::optional<QFunction> form_;
  std::function<double(int, double, double)> exact_;
};

class Accuracy : public testing::OnBackends {
 protected:
  /// KILN_SEEDS asks for a longer run.
  static int seeds() { return std::stoi(internal::environment("KILN_SEEDS", "36")); }

  /// The error, or nothing if the solve warned or failed.
  std::optional<double> quiet_error(Bar& bar, Preconditioner preconditioner) {
    complaint_.clear();
    try {
      const double error = bar.error_after_solve(preconditioner);
      if (complaint_.empty()) return error;
    } catch (const SolveError& error) {
      complaint_ = error.what();
    }
    return {};
  }

  Runtime watched() {
    return runtime_with({.log = Log([this](Log::Level level, const std::string& line) {
                           if (level == Log::Level::warning) complaint_ += line;
                         })});
  }

  std::string complaint_;
};

TEST_P(Accuracy, NoSolveIsQuietlyWrong) {
  const Runtime runtime = watched();
  for (const Preconditioner preconditioner : {Preconditioner::automatic, Preconditioner::none, Preconditioner::jacobi,
                                              Preconditioner::multigrid, Preconditioner::direct}) {
    int solved = 0;
    for (int seed = 0; seed < seeds(); ++seed) {
      Bar bar(runtime, seed, {.contrast = 1e12, .slenderness = 1e4, .has_large_meshes = seed % 3 == 0});
      const std::optional<double> error = quiet_error(bar, preconditioner);
      EXPECT_LT(error.value_or(0), 1e-5) << to_string(preconditioner) << ", " << bar.description;
      solved += error ? 1 : 0;
    }
    RecordProperty("solved with " + to_string(preconditioner), solved);
    EXPECT_GT(solved, seeds() / 5) << to_string(preconditioner) << " must not pass by complaining of everything";
  }
}

TEST_P(Accuracy, AutoSolvesModerateProblemsWithoutAWarning) {
  const Runtime runtime = watched();
  std::vector<int> chosen(2UL * seeds());
  std::iota(chosen.begin(), chosen.end(), 0);
  chosen.push_back(307);  // A stiff beam on a soft root, at a contrast of only 264.
  for (const int seed : chosen) {
    Bar bar(runtime, seed, {.contrast = 1e6, .slenderness = 100, .has_large_meshes = true});
    EXPECT_LT(quiet_error(bar, Preconditioner::automatic).value_or(1), 1e-5) << bar.description << "\n" << complaint_;
  }
}

KILN_TEST_ON_BACKENDS(Accuracy);

}  // namespace
}  // namespace kiln::solvers
