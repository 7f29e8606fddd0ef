// The host's side of kernel/adaptors/tangent.hpp.
#pragma once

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
  /// A separable term has the tangent of one component.
  int components = 1;

  TangentSide(const Term& term, const std::vector<Field>& fields);

  /// The row or column of one component's value (part 0) or derivative (part 1 + direction), if it has one.
  std::optional<int> find(int component, int part) const;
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

  kernel::Binding binding() const { return {values.get(), nullptr, pattern.numbers}; }
};

/// A term with the point at which it is differentiated.
struct Linearization {
  Term term;
  /// The value of u, which may be on a finer space than the term's. Only a nonlinear term has one.
  std::optional<Field> state;

  /// For each of the term's inputs: its type as an argument, and for an active one the type of its state.
  std::vector<std::string> arguments(KernelPlan& plan, Ports& ports, bool on_scalars) const;
};

/// Differentiates a term at every point. Everything here is collective.
class TangentBuilder {
 public:
  explicit TangentBuilder(const Linearization& at);

  const TangentSide& rows() const { return rows_; }
  const TangentSide& columns() const { return columns_; }

  /// Stores the values in the tangent's present pattern, and returns the pattern that they turned out to need.
  TangentPattern fill(const StoredTangent& tangent, const Clock& clock);
  /// Room for a tangent. Its values are not set.
  StoredTangent allocate(const TangentPattern& pattern, Precision precision, int interleave) const;
  TangentPattern survey(const Clock& clock);

 private:
  KernelPlan plan(const Linearization& at);
  TangentPattern pattern_of(std::span<const int> flags) const;

  TangentSide rows_, columns_;
  Ports ports_;
  ElementKernel kernel_;
  Array<int> layout_, places_, flags_;
};

}  // namespace kiln::internal
