#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <exception>
#include <filesystem>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/core/version.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/exit_status.hpp"
#include "kiln/driver/commands/launch.hpp"
#include "kiln/runtime/transport/nccl_library.hpp"

namespace kiln::internal {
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

void check_apps(const std::vector<App>& apps) {
  if (apps.empty()) throw InputError("kiln::main needs at least one app.");
  for (const App& app : apps) {
    if (!app.run) throw InputError("The app '{}' has no function.", app.name);
    if (std::ranges::count(apps, app.name, &App::name) > 1) throw InputError("Two apps are named '{}'.", app.name);
  }
}

// Nothing if the command line only asks for help or the version, which is then printed.
std::optional<Command> parse(const std::vector<App>& apps, int argc, char** argv) {
  check_apps(apps);
  const std::string typed = std::filesystem::path(argc > 0 ? argv[0] : "kiln").filename();
  const std::vector<Command> commands{
      run_command(apps), check_command(apps), test_command(apps, typed),
      diff_command(),    study_command(apps), info_command(),
  };

  CLI::App program("Kiln: matrix-free high-order finite-element mini-apps for GPUs and CPUs", typed);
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
    if (is_first_process()) program.exit(request);
    return {};
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See {} {}--help.", error.what(), typed, name.starts_with("-") ? "" : name + " ");
  }
  for (const Command& command : commands) {
    if (command.name == name) return command;
  }
  throw InputError("Expected a command, as in '{} run DECK'. {}", typed, suggest(name, names));
}

}  // namespace
}  // namespace kiln::internal

int kiln::main(int argc, char** argv, const std::vector<App>& apps) {
  internal::hold_stop_signal();
  internal::prefer_nccl_for_halos();
  // Before MPI starts, which it cannot on some login nodes.
  std::optional<internal::Command> command;
  std::exception_ptr mistake;
  try {
    command = internal::parse(apps, argc, argv);
    if (!command) return 0;
  } catch (const std::exception&) {
    mistake = std::current_exception();
  }

  const Communicator world;
  // A write past the limit on a file's size is then an error with a message, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return internal::exit_status_of(world, [&] {
    if (!command) std::rethrow_exception(mistake);
    internal::require_whole_world(world);
    if (!command->takes_stop_signal) internal::release_stop_signal();
    return command->run(world);
  });
}
