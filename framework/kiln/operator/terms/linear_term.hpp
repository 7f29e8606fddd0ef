#pragma once

#include <array>
#include <optional>

#include "kiln/operator/jacobian.hpp"
#include "kiln/operator/terms/tangent.hpp"

namespace kiln::internal {

/// The derivative of one term. It compiles and stores only what it is asked for. Everything here is collective.
class LinearTerm {
 public:
  /// Says when stored values are stale, and at which time to make new ones.
  struct Moment {
    Size version;
    Clock clock;
  };

  LinearTerm(Linearization at, Tangent way) : at_(std::move(at)), way_(way) {}

  const Term& term() const { return at_.term; }

  /// The kernel that applies it, or null if it is zero everywhere.
  ElementKernel* kernel(Precision precision, Ports& ports, const Moment& now);
  const TangentPattern& pattern(const Moment& now);
  /// The tangent in full precision, as a kernel with the likeliest schedule reads it.
  StoredTangent tangent(const Moment& now);

 private:
  struct Applier {
    std::optional<Size> version;
    std::optional<ElementKernel> kernel;
    std::optional<StoredTangent> tangent;
  };

  TangentBuilder& builder();
  /// Whether the values fitted the tangent's pattern.
  bool fill(const StoredTangent& tangent, const Moment& now);
  StoredTangent store(Precision precision, int interleave, const Moment& now);
  /// Brings the applier up to date, or empties it if it no longer serves and returns false.
  bool refresh(Applier& applier, const Moment& now);
  void choose(Applier& applier, Precision precision, Ports& ports, const Moment& now);

  Linearization at_;
  Tangent way_;
  std::optional<TangentBuilder> builder_;
  TangentPattern pattern_;
  std::optional<Size> pattern_version_;
  std::array<Applier, 2> appliers_;  ///< By precision.
};

}  // namespace kiln::internal
