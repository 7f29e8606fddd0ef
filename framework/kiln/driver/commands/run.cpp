#include <memory>

#include "kiln/core/text.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/deck_options.hpp"
#include "kiln/driver/commands/launch.hpp"

namespace kiln::internal {
namespace {

struct RunArguments : DeckOptions {
  std::string deck;
  std::optional<std::string> restart;
  bool overwrite = false;
  std::optional<double> wall_time;
};

int run(const std::vector<App>& apps, const RunArguments& arguments, const Communicator& ranks) {
  if (!(arguments.wall_time.value_or(1) > 0)) throw InputError("--wall-time: expected a number of seconds above 0.");
  RunOptions options = arguments.run_options(ranks);
  options.overwrite = arguments.overwrite;
  const Deck deck = arguments.read(ranks, arguments.deck);
  // Signals that come during the set-up are kept for the first step.
  std::optional<StopRequests> stop;
  if (deck["time"]) {
    options.restarts.emplace(RestartOptions{arguments.restart, stop.emplace(arguments.wall_time)});
  } else if (arguments.restart || arguments.wall_time) {
    throw InputError("--restart and --wall-time need a deck with time steps, and '{}' has none.", arguments.deck);
  }
  release_stop_signal();
  const Summary summary = run_deck(apps, deck, options);
  if (!summary.misses().empty()) throw Error(join(summary.misses(), "\n"));
  return 0;
}

}  // namespace

Command run_command(const std::vector<App>& apps) {
  const auto arguments = std::make_shared<RunArguments>();
  return {
      "run", "Runs the mini-app that a deck names",
      arguments->after(
          {{"DECK", &arguments->deck, "A YAML or JSON deck", true},
           {"--restart", &arguments->restart,
            "Resumes from this checkpoint, or from the newest sound one in the output folder"},
           {"--overwrite", &arguments->overwrite, "Starts afresh in a folder that has checkpoints, and removes them"},
           {"--wall-time", &arguments->wall_time, "Seconds after which to write a checkpoint and exit with status 3"}}),
      [arguments, &apps](const Communicator& ranks) { return run(apps, *arguments, ranks); }, true};
}

}  // namespace kiln::internal
