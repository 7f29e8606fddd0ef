// The small blocks of a deck that all apps read alike.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kiln/basis/quadrature.hpp"
#include "kiln/deck/expression.hpp"
#include "kiln/io/comparison.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::apps {

/// By default Gauss has degree + 2 points, and Lobatto has degree + 1.
Quadrature quadrature_from(const DeckValue& value, int degree, const std::string& default_rule);

solvers::Options solver_options_from(const DeckValue& value);

/// Steps of one length from time 0. The last is shorter if need be.
struct Steps {
  /// `time` is the deck's block, which is blamed for a count beyond reason.
  Steps(const DeckValue& time, double its_end, double its_length);

  double time_after(Size step) const;
  /// The steps of a run that resumes here, perhaps after steps of another length. `time` is at most the end.
  Steps resumed(const DeckValue& block, Size step, double time) const;

  double end, length;
  Size count;

 private:
  Size first_ = 0;
  double start_ = 0;  ///< The time after step first_.
};

/// The stored result that `kiln test` compares with.
struct Reference {
  explicit Reference(const DeckValue& value);

  std::filesystem::path file;
  Tolerance tolerance;
};

/// A missing number is 0, unless both are missing.
Tolerance tolerance_from(std::optional<double> relative, std::optional<double> absolute);

struct OutputSettings {
  explicit OutputSettings(const DeckValue& deck);

  bool writes_fields;
  Size every;             ///< Steps between result files; 0 for only the final state.
  Size report_every;      ///< Steps between rows of the history.
  Size checkpoint_every;  ///< 0 for none but those that a stop asks for.
  std::optional<Reference> reference;
};

}  // namespace kiln::apps
