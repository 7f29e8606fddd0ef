#include "kiln/io/folder_claim.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/io/files.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

constexpr int most_attempts = 20;

std::string on_this_host() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return fmt::format(" on {}", name.data());
}

// "process 12 on node3", or nothing if the holder has not signed yet.
std::string signature_in(int descriptor) {
  std::array<char, 512> text{};
  return pread(descriptor, text.data(), text.size() - 1, 0) > 0 ? text.data() : "";
}

}  // namespace

FolderClaim::FolderClaim(const Communicator& ranks, const fs::path& folder, const Log& log)
    : folder_(folder), file_(folder / ".kiln.lock") {
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    try {
      std::error_code unknown;
      for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
        if (fs::symlink_status(above, unknown).type() != fs::file_type::not_found) break;
        made_.push_back(above);
      }
      for (int attempt = 1; !try_lock(log); ++attempt) {
        if (attempt == most_attempts) throw Error("Cannot lock '{}': it keeps being removed.", file_.string());
      }
    } catch (const Error&) {
      release();
      throw;
    }
  });
}

bool FolderClaim::try_lock(const Log& log) {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  make_folder(folder_);
  // NFS shows other machines only the lock of a file that is open for writing, and not that of a folder.
  descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0 && errno == ENOENT) return false;
  if (descriptor_ < 0) throw Error("Cannot write in '{}': {}.", folder_.string(), std::strerror(errno));

  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const int cause = errno;
    if (cause == EWOULDBLOCK) {
      const std::string holder = signature_in(descriptor_);
      throw InputError("'{}' is in use by another job{}. Wait for it to end, or choose another --output.",
                       folder_.string(), holder.empty() ? "" : ", " + holder);
    }
    if (cause != ENOLCK && cause != ENOSYS && cause != ENOTSUP) {
      throw Error("Cannot lock '{}': {}.", file_.string(), std::strerror(cause));
    }
    // A study would say so for each case.
    if (static bool has_warned = false; !std::exchange(has_warned, true)) {
      log.warning("The file system of '{}' has no locks ({}), so nothing keeps a second job out of that folder.",
                  folder_.string(), std::strerror(cause));
    }
    return is_ours_ = true;
  }

  struct stat held{}, named{};
  if (fstat(descriptor_, &held) != 0 || stat(file_.c_str(), &named) != 0 || held.st_ino != named.st_ino) return false;
  is_ours_ = true;
  sign(log);
  return true;
}

void FolderClaim::sign(const Log& log) const {
  // Mounted with `nolock` or `localflock`, NFS and Lustre grant a lock that another machine holds too.
  if (const std::string earlier = signature_in(descriptor_); !earlier.empty() && !earlier.ends_with(on_this_host())) {
    log.warning(
        "Taking over '{}' from {}, which holds no lock and is taken to have been killed. If it still runs, "
        "this file system's locks do not reach between machines: stop one of the jobs.",
        folder_.string(), earlier);
  }
  // Whoever else may write in the folder must be able to take over from a killed job.
  fchmod(descriptor_, 0666);
  const std::string signature = fmt::format("process {}{}", getpid(), on_this_host());
  if (ftruncate(descriptor_, 0) != 0 || pwrite(descriptor_, signature.data(), signature.size(), 0) < 0) {
    throw Error("Cannot write in '{}': {}.", folder_.string(), std::strerror(errno));
  }
}

void FolderClaim::release() {
  // The name goes first, so that a job that locks the old file next sees that it is no longer the folder's.
  if (is_ours_) unlink(file_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
  for (const fs::path& folder : made_) rmdir(folder.c_str());
}

}  // namespace kiln::internal
