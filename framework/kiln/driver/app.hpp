#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kiln {

class Job;

/// A mini-app: it reads its deck through the job, and solves.
///
/// At the top of its decks, any key is refused but these and those that the driver reads itself, such as `mesh`.
struct App {
  std::string name;  ///< What a deck gives as `app`.
  std::function<void(Job&)> run;
  std::vector<std::string> own_keys = {};
  /// Leave out those that the app would ignore.
  std::vector<std::string> usual_keys = {"quadrature", "materials", "boundaries", "initial", "time", "solver"};
};

/// All of a program's main: the commands run, check, test, diff, study and info, for these apps. It starts MPI, prints
/// any error, and returns the exit status. Collective.
int main(int argc, char** argv, const std::vector<App>& apps);

}  // namespace kiln
