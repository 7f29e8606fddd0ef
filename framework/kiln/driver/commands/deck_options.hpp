#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/run/run_deck.hpp"

namespace kiln::internal {

/// The options of every command that takes a deck.
struct DeckOptions {
  std::string backend = "auto", output;
  std::vector<std::string> assignments;

  /// A command's own options, followed by these.
  std::vector<Option> after(std::vector<Option> own);

  /// With the assignments applied. Collective.
  Deck read(const Communicator& ranks, const std::filesystem::path& file) const;
  RunOptions run_options(const Communicator& ranks, bool shows_progress = true) const;
};

/// The terminal on rank 0, and silence on the others.
Log terminal_of(const Communicator& ranks);

}  // namespace kiln::internal
