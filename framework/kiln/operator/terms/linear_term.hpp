#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kiln/operator/operator.hpp"
#include "kiln/operator/terms/kept_state.hpp"
#include "kiln/operator/terms/tangent.hpp"
#include "kiln/planner/planner.hpp"

namespace kiln::internal {

/// The derivative of one term. It compiles and stores only what it is asked for, and does so again only when something
/// that it depends on has changed. Everything here is collective.
class LinearTerm {
 public:
  /// The term is one of the operator's, perhaps at another degree.
  LinearTerm(std::shared_ptr<const Operator::State> of, Linearization at, Tangent way)
      : of_(std::move(of)), at_(std::move(at)), way_(way) {}

  const Term& term() const { return at_.term; }

  /// Changes when the tangent's values do. A new source, or a new time that only the source reads, leaves a linear
  /// term's as it is.
  Size version();

  /// The kernel that applies it, or null if it is zero everywhere.
  ElementKernel* kernel(Precision precision, Ports& ports);
  /// For tests, before that: it is to read a KeptState, which otherwise only timing chooses.
  void insist_on_kept_state() { insists_on_kept_state_ = true; }
  const TangentPattern& pattern();
  /// The tangent in full precision, as a kernel with the likeliest schedule reads it.
  StoredTangent tangent();
  /// Stores the entries that the tangent's pattern has places for, and returns whether that is the pattern they need.
  bool fill(const StoredTangent& tangent);

  /// What finding the pattern will compile.
  Source builder_source() { return likeliest_source(builder().plan()); }
  /// What `kernel` will compile if the tangent has this pattern. With none, the part of that which needs no pattern.
  std::vector<Source> kernel_sources(Precision precision, const std::optional<TangentPattern>& pattern) const;

 private:
  /// All that the tangent is computed from.
  struct Inputs {
    std::optional<double> time;
    double shift;
    /// Of the context, and of each vector and point data that the tangent can depend on.
    std::vector<Size> versions;

    bool operator==(const Inputs&) const = default;
  };

  /// The kernel for one precision, with the tangent or the state if it reads one.
  struct Product {
    std::optional<Size> version;
    std::optional<ElementKernel> kernel;
    std::optional<StoredTangent> tangent;
    std::optional<KeptState> state;
  };

  Inputs inputs() const;
  TangentBuilder& builder();
  bool is_surveyed() const { return surveyed_for_ == inputs(); }
  void note(TangentSurvey survey);
  StoredTangent store(Precision precision, int interleave);
  /// Brings the product up to date, or empties it if it no longer serves and returns false.
  bool refresh(Product& product);
  bool suits_kept_state(const KernelPlan& recomputing) const;
  std::vector<KernelPlan> plans(const Planner& planner, Tangent way, Precision precision, const TangentPattern& pattern,
                                Ports& ports) const;
  void give_numbers(Product& product, ElementKernel& kernel);
  void choose(Product& product, Precision precision, Ports& ports);

  std::shared_ptr<const Operator::State> of_;
  Linearization at_;
  Tangent way_;
  bool insists_on_kept_state_ = false;
  std::optional<TangentBuilder> builder_;
  TangentSurvey survey_;
  /// What the last survey saw, and what version_ stands for. Only a nonlinear term's version needs no survey.
  std::optional<Inputs> surveyed_for_, versioned_for_;
  Size version_ = 0;
  std::array<Product, 2> products_;  ///< By precision.

  friend class TangentReuse;
  bool leaves_spare_ = false;
  std::optional<StoredTangent> spare_;
};

/// While it lasts, the first tangent that each term stores is kept for its next use. No term may change meanwhile.
class TangentReuse {
 public:
  explicit TangentReuse(std::vector<LinearTerm*> terms);
  ~TangentReuse();
  TangentReuse(const TangentReuse&) = delete;
  TangentReuse& operator=(const TangentReuse&) = delete;

 private:
  std::vector<LinearTerm*> terms_;
};

}  // namespace kiln::internal
