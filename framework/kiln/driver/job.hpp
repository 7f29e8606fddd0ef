#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "kiln/deck/deck.hpp"
#include "kiln/deck/expression.hpp"
#include "kiln/driver/summary.hpp"
#include "kiln/operator/over.hpp"
#include "kiln/solvers/options.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

namespace internal {
struct OutputSettings;
struct RunOptions;
}  // namespace internal

/// One run of a deck: what every app starts from, and the summary that it fills. Everything here is collective.
class Job {
 public:
  /// Internal. The options must outlive the job. It leaves the app's own keys alone.
  Job(const Deck& its_deck, const internal::RunOptions& options, const std::vector<std::string>& own_keys = {});

  const Deck deck;
  /// The folder for results, which exists after begin().
  const std::filesystem::path output;
  const Runtime runtime;

 private:
  // Members are made in this order, so the set-up's timer starts before the mesh is read.
  std::optional<Timers::Region> setup_;
  std::vector<std::string> gradient_parameters_;

 public:
  const int degree;
  Mesh mesh;
  /// x, y, z, t, element_size, and the deck's parameters, tables and inputs.
  const Scope scope;
  /// The deck's, by default Gauss. An app may replace it before it makes any operator.
  Quadrature quadrature;
  Summary summary;
  /// More keys for the deck's `solver` block, which the app reads itself.
  std::vector<std::string> own_solver_keys = {};

  const Log& log() const { return runtime.log(); }
  int dimension() const { return mesh.dimension(); }

  /// Makes the mesh `revolved` if the materials have `plane: axisymmetric`, which all or none must. Returns whether
  /// they have. An app that offers this calls it before it makes a space.
  bool revolve_if_axisymmetric();

  /// The space of the app's unknown.
  Space make_space(int components = 1);

  /// Makes the quadrature Gauss-Lobatto, unless the deck names a rule or the mesh has simplices.
  void prefer_lobatto();

  /// The deck's `solver` block, for a linear or a nonlinear problem. The command `check` loosens its tolerance.
  solvers::Options solver_options(bool is_linear) const;
  /// How often to repeat work that is only timed: as often as wanted, but once for the command `check`.
  int repeats(int wanted) const;

  /// With the job's quadrature.
  Over in(const std::string& region) const { return {region, "", quadrature}; }
  /// The boundary that an entry of the deck's `boundaries` names, which must be a group of faces. On an inner
  /// surface they are those of the entry's `side`, if it has one.
  Over on(const DeckValue& boundary, const std::string& region = "all") const;

  /// Ends the set-up, and makes the output folder. `solve` and `march` call it; an app that uses neither does,
  /// once it has read all of its deck. A second call does nothing.
  void begin();
  bool has_begun() const { return !setup_; }

  /// Returns what the work returns, and counts its time as the solve's, with that of the device.
  template <class Work>
  auto solving(const Work& work) const {
    const auto region = runtime.time("solve");
    auto result = work();
    runtime.device().synchronize();
    return result;
  }

  /// Internal: those of `gradient.by`, which the scope follows.
  const std::vector<std::string>& gradient_parameters() const { return gradient_parameters_; }
  /// Internal.
  const internal::RunOptions& options() const { return options_; }
  /// Internal.
  const internal::OutputSettings& output_settings() const { return *output_settings_; }

 private:
  const internal::RunOptions& options_;
  std::shared_ptr<const internal::OutputSettings> output_settings_;
};

}  // namespace kiln
