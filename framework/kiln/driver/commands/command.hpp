// What a command tells main. Only main.cpp sees the library that parses the command line.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/driver/app.hpp"

namespace kiln::internal {

struct Option {
  /// "--output", or "DECK" for an argument by position.
  std::string name;
  /// A bool is a flag, and a vector may be repeated. An optional string may be given with no value, and is then "".
  std::variant<bool*, int*, double*, std::string*, std::optional<double>*, std::optional<std::string>*,
               std::vector<std::string>*>
      target;
  std::string help;
  bool is_required = false;
};

struct Command {
  std::string name, help;
  std::vector<Option> options;
  /// Runs on all ranks, and returns the exit status. It keeps the options' targets alive.
  std::function<int(const Communicator&)> run;
  /// Whether it calls release_stop_signal itself, once it is ready to stop in good order.
  bool takes_stop_signal = false;
};

// The apps must outlive the commands.
Command run_command(const std::vector<App>& apps);
Command check_command(const std::vector<App>& apps);
/// `program` is what the user types to start this program.
Command test_command(const std::vector<App>& apps, const std::string& program);
Command diff_command();
Command study_command(const std::vector<App>& apps);
Command info_command();

}  // namespace kiln::internal
