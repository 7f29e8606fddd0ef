#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/jit/jit.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::apps {

/// One figure of a run, and what the deck expects of it.
struct Report {
  /// Reads `expect` and `within` from an entry of the deck's `report`, which may be absent.
  Report(const DeckValue& entry, const Scope& scope);

  std::string name;
  std::string where;  ///< In the deck.
  double value = 0;
  std::optional<double> expect;
  double within = 0;

  /// A value that is not finite never passes, even if nothing is expected.
  bool passes() const;
};

struct Summary {
  std::string app, backend, device;
  int ranks = 1, degree = 0;
  GlobalIndex elements = 0, dofs = 0;
  bool converged = false;
  std::string error;  ///< Why it did not converge.
  solvers::Result solves;
  Size steps = 0;
  double time = 0;
  std::vector<Report> reports;
  Jit::Counts jit;
  /// setup, jit, solve, report and output, each without the others, and total: the most over the ranks.
  std::map<std::string, double> seconds;

  /// A line for each report that does not pass.
  std::vector<std::string> misses() const;
  /// The text of summary.json.
  std::string json() const;
};

}  // namespace kiln::apps
