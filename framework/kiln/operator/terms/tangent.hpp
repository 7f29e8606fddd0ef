// The host's side of kernel/adaptors/tangent.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "kiln/operator/terms/term.hpp"

namespace kiln::internal {

/// The rows or the columns of a tangent: the numbers of a term's active outputs or inputs, field after field.
struct TangentSide {
  struct Block {
    Field field;
    int first, size;
  };
  std::vector<Block> blocks;
  int size = 0;

  TangentSide(const Term& term, const std::vector<Field>& fields);

  /// The row or column of one component's value (part 0) or derivative (part 1 + direction), if it has one.
  std::optional<int> find(int component, int part) const;
  /// The same for one of several fields.
  std::optional<int> find(const std::string& field, int component, int part) const;
};

/// Which entries of a tangent are kept. Blocks that are zero at all points are not, and symmetric twins share a place.
struct TangentPattern {
  std::vector<int> places;  ///< [row][column], or -1.
  int numbers = 0;
  bool is_symmetric = false;

  bool operator==(const TangentPattern&) const = default;
};

struct StoredTangent {
  Precision precision;
  int interleave;
  TangentPattern pattern;
  std::shared_ptr<void> values;
  /// See TangentLayout. No element kernel can read such a one.
  bool is_by_number = false;

  /// Memory for the plan's points. Its values are not set. Collective.
  static StoredTangent allocate(const KernelPlan& plan, const TangentPattern& pattern, Precision precision,
                                int interleave);

  void bind_to(ElementKernel& kernel, int binding) const {
    kernel.bind(binding, values.get());
    kernel.set_tangent_layout(
        {pattern.numbers, interleave, precision == Precision::single ? 1 : 0, is_by_number ? 1 : 0});
  }
};

/// A term with the point at which it is differentiated.
struct Linearization {
  Term term;
  /// The value of u, which may be on a finer space than the term's. Only a nonlinear term has one.
  std::optional<Field> state;

  /// The value at which an active input is differentiated.
  argument::State state_of(const Field& active, KernelPlan& plan, Ports& ports, bool on_scalars) const;
  /// An input that the term is not differentiated by.
  Argument passive(const Field& input, KernelPlan& plan, Ports& ports, bool on_scalars) const;
};

/// What a pass over all points finds out about a tangent.
struct TangentSurvey {
  TangentPattern pattern;
  /// Of a linear term's values on this rank: equal values give equal fingerprints, and others do not.
  std::optional<std::uint64_t> fingerprint;
};

/// Differentiates a term at every point. Everything here is collective.
class TangentBuilder {
 public:
  explicit TangentBuilder(const Linearization& at);

  const TangentSide& rows() const { return rows_; }
  const TangentSide& columns() const { return columns_; }
  /// It is compiled when it is first needed.
  const KernelPlan& plan() const { return plan_; }

  /// Stores the values in the tangent's present pattern, which may turn out not to be the one that they need.
  TangentSurvey fill(const StoredTangent& tangent, const Clock& clock);
  /// Stores nothing.
  TangentSurvey survey(const Clock& clock);
  /// The pattern on a few items of each rank.
  TangentPattern guess_pattern(const Clock& clock);

 private:
  KernelPlan plan_for(const Linearization& at);
  /// A tangent with no place for any entry.
  StoredTangent nowhere() const;
  TangentSurvey run(const StoredTangent& tangent, const std::function<void()>& launch);
  TangentPattern pattern_of(std::span<const int> flags) const;

  TangentSide rows_, columns_;
  Ports ports_;
  int output_binding_ = 0, places_binding_ = 0, flags_binding_ = 0;
  std::optional<int> fingerprint_binding_;
  KernelPlan plan_;
  std::optional<ElementKernel> kernel_;
  Array<int> places_, flags_;
};

}  // namespace kiln::internal
