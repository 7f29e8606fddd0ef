#pragma once

#include <vector>

#include "kiln/deck/deck.hpp"
#include "kiln/driver/app.hpp"
#include "kiln/driver/run/options.hpp"
#include "kiln/driver/summary.hpp"

namespace kiln::internal {

/// A run ended early, as it was asked to, and can be continued.
class Stopped : public Error {
 public:
  using Error::Error;
};

/// Refuses an unknown app, or a key at the top of the deck that its app does not have.
void check_keys(const std::vector<App>& apps, const Deck& deck);

/// Runs the deck's app, and writes its results. Bad input, or an output folder that is in use, is an InputError, thrown
/// before anything is solved or written. A missed expectation is no error: see Summary::misses. Collective.
Summary run_deck(const std::vector<App>& apps, const Deck& deck, const RunOptions& options);

}  // namespace kiln::internal
