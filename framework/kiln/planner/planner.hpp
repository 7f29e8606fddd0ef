// The choices that change a run's speed and memory, and its answer only by rounding: which tangent, which kernel and
// which preconditioner. Operators and solvers describe a choice, and the planner makes it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "kiln/planner/target.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::internal {

/// The sources of one job's kernels, for any device.
using SourcesFor = std::function<std::vector<Source>(const Target&)>;

/// What decides whether a term's tangent is better stored or recomputed in each apply.
struct TangentTraits {
  int numbers;  ///< At each point, if stored.
  bool is_curved, is_linear, has_3d_gradients;
  /// Whether it has one component, and the points are the nodes of a curved cube's map.
  bool is_at_map_nodes = false;

  /// A larger one, as in elasticity, takes longer to read than to work out on straight elements.
  bool is_small() const { return numbers <= 20; }
};

enum class TangentOrder { stored_only, stored_first, recomputed_first, recomputed_only };

/// The kernels that could do one job, the likeliest first. Everything here is collective.
class Candidates {
 public:
  struct Choice {
    std::size_t candidate = 0;
    /// The size of its block of threads; 0 for the one with the best occupancy.
    int cells = 0;
  };

  virtual ~Candidates() = default;

  virtual std::size_t size() const = 0;
  virtual std::vector<Source> sources(const Target& target) const = 0;
  virtual bool stores_tangent(std::size_t candidate) const = 0;
  /// The quadrature points on all ranks.
  virtual Size points() const = 0;

  /// Makes and times each in turn, on vectors of its own.
  virtual Choice fastest() = 0;
  /// The bytes of those vectors on this rank.
  virtual Size bytes_for_timing() const = 0;
  /// Makes the kernel, in place of any earlier one.
  virtual void make(const Choice& choice) = 0;
};

/// Everything here is collective.
class Planner {
 public:
  /// One that times the candidates; in reproducible mode one that goes by rule; and for a run that stands in for a
  /// larger one or for a GPU's, one that forecasts what that run would choose.
  static std::unique_ptr<const Planner> of(const Runtime& runtime);

  virtual ~Planner() = default;

  /// Tells of kernels that are about to be compiled, and for which there is nothing to choose.
  virtual void announce(const SourcesFor& sources) const = 0;
  /// For a CPU's kernel over so many points on all ranks. A hot one is called again and again by solvers, and
  /// another does the work of about `effort` applies.
  virtual Optimisation optimisation(double points, bool is_hot, int effort) const = 0;

  virtual TangentOrder order(const TangentTraits& tangent) const = 0;
  /// Whether there is any use in proposing more than the likeliest candidate.
  virtual bool compares_kernels() const = 0;
  /// Whether `choose` compiles them all, and not only the first.
  virtual bool times(const Candidates& candidates) const = 0;
  /// Makes one of the candidates last, which is then the one to use.
  virtual void choose(Candidates& candidates) const = 0;

  /// Whether multigrid may keep its smoothers while the Jacobian changes little. Results then depend on earlier solves.
  virtual bool keeps_smoothers() const = 0;
  /// Multigrid, the direct solver, or else Jacobi? If it wants both, both are set up and multigrid is used.
  /// `is_ill_conditioned` costs some applies, and is called only if it matters. `entries` are those of all element
  /// matrices.
  virtual bool wants_direct(double unknowns, double entries, const std::function<bool()>& is_ill_conditioned) const = 0;
  virtual bool wants_multigrid(GlobalIndex unknowns, const std::function<bool()>& is_ill_conditioned) const = 0;
};

}  // namespace kiln::internal
