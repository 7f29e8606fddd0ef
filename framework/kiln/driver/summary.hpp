#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/jit/jit.hpp"
#include "kiln/operator/jacobian.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln {

/// One figure of a run, and what the deck expects of it.
struct Report {
  /// Reads `expect` and `within` from an entry of the deck's `report`, which may be absent.
  Report(const DeckValue& entry, const Scope& scope);

  std::string name;
  std::string where;  ///< In the deck.
  double value = 0;
  std::optional<double> expect;
  double within = 0;  ///< Absolute, also if the deck gives a percentage.

  /// A value that is not finite never passes, even if nothing is expected.
  bool passes() const;
};

/// What a run found and what it cost. `solve` and `march` fill it; an app that uses neither sets `reports` itself.
struct Summary {
  std::string app, backend, device;
  int ranks = 1, dimension = 0, degree = 0;
  GlobalIndex elements = 0, dofs = 0;
  bool converged = false;
  std::string error;  ///< Why it did not finish.
  solvers::Result solves;
  Size steps = 0;
  double time = 0;
  std::vector<Report> reports;
  std::filesystem::path result;  ///< The last result file; empty if there is none.
  Size peak_bytes = 0;           ///< Of device memory, on the rank that needs most.
  /// Of the bake-off's operator: its kernel, and the least bytes and nominal operations of one apply on all ranks.
  std::optional<KernelReport> kernel;
  double apply_bytes = 0, apply_flops = 0;
  Jit::Counts jit;
  /// setup, jit, solve, report and output, each without the others; halo and reduce, within those; and total.
  /// Each is the most over the ranks.
  std::map<std::string, double> seconds;
  /// "nccl", "mpi" or "staged", and "none" on one rank.
  std::string transport;

  /// A report's derivatives by the parameters of the deck's `gradient`.
  struct Gradient {
    std::string report;
    std::vector<std::pair<std::string, double>> by = {};
  };
  std::vector<Gradient> gradients;

  /// A line for each report that does not pass.
  std::vector<std::string> misses() const;
  /// The text of summary.json.
  std::string json() const;
};

}  // namespace kiln
