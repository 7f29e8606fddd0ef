#include "kiln/driver/commands/launch.hpp"

#include <csignal>
#include <string>

#include "kiln/core/error.hpp"
#include "kiln/core/system.hpp"

namespace kiln::internal {
namespace {

void mask_stop_signal(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

bool is_first_process() {
  for (const char* variable : {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const std::string rank = environment(variable); !rank.empty()) return rank == "0";
  }
  return true;
}

void require_whole_world(const Communicator& world) {
  const std::string tasks = environment("SLURM_STEP_NUM_TASKS", "1");
  // Ranks that mpirun starts inherit the count of its own helpers.
  const bool is_from_mpirun = !environment("OMPI_COMM_WORLD_SIZE", environment("MPI_LOCALNRANKS")).empty();
  if (world.size() > 1 || tasks == "1" || is_from_mpirun) return;
  throw InputError(
      "srun started {} tasks, but MPI has not joined them, so each would run alone. Give srun the --mpi that suits "
      "this MPI, such as --mpi=pmix. For runs that are meant to be separate, unset SLURM_STEP_NUM_TASKS.",
      tasks);
}

void hold_stop_signal() { mask_stop_signal(SIG_BLOCK); }

void release_stop_signal() { mask_stop_signal(SIG_UNBLOCK); }

}  // namespace kiln::internal
