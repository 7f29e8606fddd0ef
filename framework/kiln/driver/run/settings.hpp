// The small blocks of a deck that all apps read alike.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kiln/basis/quadrature.hpp"
#include "kiln/deck/expression.hpp"
#include "kiln/io/comparison.hpp"
#include "kiln/mesh/mesh.hpp"
#include "kiln/solvers/options.hpp"

namespace kiln::internal {

/// By default Gauss has degree + 2 points, and Lobatto has degree + 1. Simplices have only one kind of rule.
Quadrature quadrature_from(const DeckValue& value, const Mesh& mesh, int degree, const std::string& default_rule);

solvers::Options solver_options_from(const DeckValue& value, const std::vector<std::string>& other_keys);

/// The stored result that `kiln test` compares with.
struct StoredResult {
  explicit StoredResult(const DeckValue& value);

  std::filesystem::path file;
  Tolerance tolerance;
};

/// A missing number is 0, unless both are missing.
Tolerance tolerance_from(std::optional<double> relative, std::optional<double> absolute);

struct OutputSettings {
  explicit OutputSettings(const DeckValue& deck);

  bool writes_fields;
  Size every;             ///< Steps between result files; 0 for only the final state.
  Size pieces;            ///< Of each result file.
  Size report_every;      ///< Steps between rows of the history.
  Size checkpoint_every;  ///< 0 for none but those that a stop asks for.
  std::optional<StoredResult> reference;
};

/// The entry of the block that a value names, in the very same letters.
DeckValue entry_named(const DeckValue& block, const DeckValue& name);

/// Those of the deck's `gradient`, if it has one.
std::vector<std::string> gradient_parameters(const DeckValue& deck);

}  // namespace kiln::internal
