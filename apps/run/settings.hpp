// The small blocks of a deck that all apps read alike.
#pragma once

#include <string>

#include "kiln/basis/quadrature.hpp"
#include "kiln/deck/expression.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::apps {

/// By default Gauss has degree + 2 points, and Lobatto has degree + 1.
Quadrature quadrature_from(const DeckValue& value, int degree, const std::string& default_rule);

solvers::Options solver_options_from(const DeckValue& value);

/// Steps of one length from time 0. The last is shorter if need be.
struct Steps {
  /// `time` is the deck's block, which is blamed for a count beyond reason.
  Steps(const DeckValue& time, double its_end, double its_length);

  double time_after(Size step) const { return step == count ? end : static_cast<double>(step) * length; }

  double end, length;
  Size count;
};

struct OutputSettings {
  explicit OutputSettings(const DeckValue& value);

  bool writes_fields;
  Size every;         ///< Steps between result files; 0 for only the final state.
  Size report_every;  ///< Steps between rows of the history.
};

}  // namespace kiln::apps
