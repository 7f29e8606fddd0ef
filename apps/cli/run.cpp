#include <memory>

#include "apps/cli/command.hpp"
#include "apps/cli/deck_options.hpp"
#include "kiln/core/text.hpp"

namespace kiln::apps {
namespace {

struct Arguments : DeckOptions {
  std::string deck;
};

int run(const Arguments& arguments, const Communicator& ranks) {
  const RunOptions options = arguments.run_options(ranks);
  const Summary summary = run_deck(arguments.read(ranks, arguments.deck), options);
  if (!summary.misses().empty()) throw Error(internal::join(summary.misses(), "\n"));
  return 0;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {"run", "Runs the mini-app that a deck names",
          arguments->after({{"DECK", &arguments->deck, "A YAML or JSON deck", true}}),
          [arguments](const Communicator& ranks) { return run(*arguments, ranks); }};
}

}  // namespace kiln::apps
