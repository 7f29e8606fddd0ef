// What depends on how the program was started: alone, by mpirun or by a batch system.
#pragma once

#include "kiln/comm/communicator.hpp"

namespace kiln::internal {

/// Whether the launcher has made this the first process, or there is none. It needs no MPI.
bool is_first_process();

/// Refuses to be one of several separate runs that were meant to be one job.
void require_whole_world(const Communicator& world);

/// Keeps SIGUSR1 waiting, in this thread and those that it starts, until a command knows what to do about it.
void hold_stop_signal();
void release_stop_signal();

}  // namespace kiln::internal
