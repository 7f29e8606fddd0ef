#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/cli/command.hpp"
#include "apps/run/run_deck.hpp"

namespace kiln::apps {

/// The options of every command that takes a deck.
struct DeckOptions {
  std::string backend = "auto", output;
  std::vector<std::string> assignments;

  /// A command's own options, followed by these.
  std::vector<Option> after(std::vector<Option> own);

  /// With the assignments applied. Collective.
  Deck read(const Communicator& ranks, const std::filesystem::path& file) const;
  RunOptions run_options(const Communicator& ranks) const;
};

}  // namespace kiln::apps
