#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kiln/deck/deck.hpp"
#include "kiln/driver/summary.hpp"
#include "kiln/io/stop.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::apps {

/// How a run with time steps survives being stopped.
struct LongRun {
  /// A checkpoint to resume from, or "" for the newest sound one in the output folder.
  std::optional<std::string> restart;
  /// Whether an earlier run's checkpoints may be removed.
  bool overwrite;
  StopRequests& stop;
};

struct RunOptions {
  /// Its `reproducible` comes from the deck.
  RuntimeOptions runtime;
  /// Empty: DECK_NAME.out in the working folder.
  std::filesystem::path output;
  /// Without it, no checkpoint is read or written.
  std::optional<LongRun> long_run;
  /// Does only enough to use every kernel and array: one step, a loose tolerance, and no result file.
  bool is_trial = false;

  std::filesystem::path output_for(const Deck& deck) const {
    return output.empty() ? deck.file().stem().concat(".out") : output;
  }
};

/// A run ended early, as it was asked to, and left a checkpoint.
class Stopped : public Error {
 public:
  using Error::Error;
};

/// Refuses an unknown app, or a key at the top of the deck that its app does not have.
void check_keys(const Deck& deck);

/// Runs the deck's app, and writes its results. Bad input is an InputError, thrown before anything is solved or
/// written. A missed expectation is no error: see Summary::misses. Collective.
Summary run_deck(const Deck& deck, const RunOptions& options);

}  // namespace kiln::apps
