// NCCL, loaded when first needed. The little of its interface that Kiln uses is declared here, so that a build needs no
// NCCL. It has been the same since version 2.7.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <string>

namespace kiln::internal {

struct NcclLibrary {
  using Comm = void*;
  using Stream = void*;
  using Result = int;  ///< 0 is success.
  struct UniqueId {
    std::array<char, 128> bytes;
  };
  enum Type : int { int8 = 0, int32 = 2, int64 = 4, float64 = 8 };
  enum Operation : int { sum = 0, max = 2 };

  Result (*get_unique_id)(UniqueId*) = nullptr;
  Result (*comm_init_rank)(Comm*, int ranks, UniqueId, int rank) = nullptr;
  Result (*comm_destroy)(Comm) = nullptr;
  Result (*group_start)() = nullptr;
  Result (*group_end)() = nullptr;
  Result (*send)(const void*, std::size_t count, Type, int peer, Comm, Stream) = nullptr;
  Result (*recv)(void*, std::size_t count, Type, int peer, Comm, Stream) = nullptr;
  Result (*all_reduce)(const void*, void*, std::size_t count, Type, Operation, Comm, Stream) = nullptr;
  const char* (*get_error_string)(Result) = nullptr;

  /// Why it cannot be used. Empty if it is loaded.
  std::string obstacle;
};

/// From the library path, or else beside the CUDA Toolkit's libraries.
const NcclLibrary& nccl();

/// Sets what suits short messages in graphs, where the environment says nothing else. That holds for the whole process,
/// so it is for a program's `main` alone.
inline void prefer_nccl_for_halos() {
  // Otherwise each message in a graph has a node that records an event, which costs about as much as a launch.
  setenv("NCCL_GRAPH_MIXING_SUPPORT", "0", 0);
  // Within a node, a message gets a block of threads for each eighth of a chunk.
  setenv("NCCL_P2P_NVL_CHUNKSIZE", "32768", 0);
}

}  // namespace kiln::internal
