#pragma once

#include <optional>

#include "kiln/driver/model.hpp"
#include "kiln/io/checkpoint.hpp"
#include "kiln/solvers/solver.hpp"

namespace kiln::internal {

/// A time loop's checkpoints, as its job's options and deck ask for them. Everything here is collective.
class Checkpointer {
 public:
  /// Refuses to start on top of an earlier run's checkpoints. On a restart it sets the model's state, the solver and
  /// the summary's step, time and counts, and says what has changed in the deck and the mesh's groups. It writes and
  /// removes nothing.
  Checkpointer(Job& job, Model& model, solvers::Solver* solver);

  /// The tables of the checkpoint that was resumed.
  const std::map<std::string, Table>& earlier() const { return earlier_; }
  /// Removes the earlier run's checkpoints, if they are to be overwritten.
  void clear() const;

  /// Why the run should stop after this step.
  std::optional<std::string> reason_to_stop() const;
  /// At the summary's step and time. A run's last checkpoint needs no file beside it. Returns the file's path.
  std::filesystem::path write(std::map<std::string, Table> tables, bool is_last);

 private:
  void resume(const std::string& file);
  Checkpoints& files();

  Job& job_;
  Model& model_;
  solvers::Solver* solver_;  ///< Null for explicit steps.
  std::optional<Checkpoints> files_;
  std::map<std::string, Table> earlier_;
  bool replaces_another_run_ = false;
};

}  // namespace kiln::internal
