#pragma once

#include <filesystem>
#include <vector>

#include "kiln/comm/communicator.hpp"
#include "kiln/core/log.hpp"

namespace kiln::internal {

/// Keeps other jobs out of an output folder while it lives. Rank 0 holds a lock on the file .kiln.lock, which the
/// system lets go however the job ends.
class FolderClaim {
 public:
  /// Makes the folder. One that another job holds is an InputError. Warns where the file system has no locks.
  /// Collective.
  FolderClaim(const Communicator& ranks, const std::filesystem::path& folder, const Log& log);
  /// Also removes the folders that it made, if they are still empty.
  ~FolderClaim() { release(); }
  FolderClaim(const FolderClaim&) = delete;
  FolderClaim& operator=(const FolderClaim&) = delete;

 private:
  /// Returns false if a job that was ending removed the file or its folder meanwhile.
  bool try_lock(const Log& log);
  void sign(const Log& log) const;
  void release();

  std::filesystem::path folder_, file_;
  std::vector<std::filesystem::path> made_;  ///< Innermost first.
  int descriptor_ = -1;
  bool is_ours_ = false;
};

}  // namespace kiln::internal
