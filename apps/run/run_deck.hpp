#pragma once

#include <filesystem>

#include "apps/run/summary.hpp"
#include "kiln/deck/deck.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::apps {

struct RunOptions {
  /// Its `reproducible` comes from the deck.
  RuntimeOptions runtime;
  /// Empty: DECK_NAME.out in the working folder.
  std::filesystem::path output;
};

/// Runs the deck's app, and writes its results. Bad input is an InputError, thrown before anything is solved or
/// written. A missed expectation is no error: see Summary::misses. Collective.
Summary run_deck(const Deck& deck, const RunOptions& options);

}  // namespace kiln::apps
