#include <CLI/CLI.hpp>

#include <csignal>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/core/version.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/exit.hpp"

namespace kiln::apps {
namespace {

CLI::Option* add(CLI::App& parser, const Option& option, auto* target) {
  CLI::Option* added = parser.add_option(option.name, *target, option.help);
  // Otherwise `--set a=1 deck.yaml` would take the deck for a second value.
  return option.name.starts_with("-") ? added->allow_extra_args(false) : added;
}

CLI::Option* add(CLI::App& parser, const Option& option, bool* target) {
  return parser.add_flag(option.name, *target, option.help);
}

CLI::Option* add(CLI::App& parser, const Option& option, std::optional<std::string>* target) {
  const auto store = [target](const CLI::results_t& values) {
    *target = values.empty() ? "" : values.back();
    return true;
  };
  return parser.add_option(option.name, store, option.help)->expected(0, 1);
}

int dispatch(const Communicator& ranks, int argc, char** argv) {
  const std::vector<Command> commands{
      run_command(), check_command(), test_command(), diff_command(), study_command(), info_command(),
  };

  CLI::App program("Kiln: matrix-free high-order finite-element mini-apps for GPUs and CPUs", "kiln");
  program.set_version_flag("--version", version());
  program.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    CLI::App& parser = *program.add_subcommand(command.name, command.help);
    for (const Option& option : command.options) {
      std::visit([&](auto* target) { add(parser, option, target)->required(option.is_required); }, option.target);
    }
  }

  const std::string name = argc > 1 ? argv[1] : "";
  try {
    if (name.starts_with("-") || std::ranges::count(names, name) > 0) program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return ranks.rank() == 0 ? program.exit(request) : 0;
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See kiln {}--help.", error.what(), name.starts_with("-") ? "" : name + " ");
  }
  for (const Command& command : commands) {
    if (command.name == name) return command.run(ranks);
  }
  throw InputError("Expected a command, as in 'kiln run DECK'. {}", internal::suggest(name, names));
}

}  // namespace
}  // namespace kiln::apps

int main(int argc, char** argv) {
  const kiln::Communicator world;
  // A write past the limit on a file's size is then an error with a message, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return kiln::apps::exit_status_of(world, [&] { return kiln::apps::dispatch(world, argc, argv); });
}
