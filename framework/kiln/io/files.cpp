#include "kiln/io/files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {

namespace fs = std::filesystem;

namespace {

struct OpenFile {
  OpenFile(const fs::path& path, int flags) : descriptor(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~OpenFile() {
    if (descriptor >= 0) close(descriptor);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int descriptor;
};

void require_that(bool succeeded, std::string_view verb, const fs::path& path) {
  if (!succeeded) throw Error("Cannot {} '{}': {}.", verb, path.string(), std::strerror(errno));
}

std::optional<struct stat> status_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status;
  require_that(errno == ENOENT || errno == ENOTDIR, "read", path);
  return {};
}

// Returns the file's size before.
Size append_whole(int descriptor, std::string_view bytes, const fs::path& path) {
  const off_t start = lseek(descriptor, 0, SEEK_END);
  require_that(start >= 0, "write", path);
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (const int cause = errno; cause != EINTR) {
      // Undo the partial write, or a reader could take a cut-off line for a whole one.
      [[maybe_unused]] const int ignored = ftruncate(descriptor, start);
      errno = cause;
      require_that(false, "write", path);
    }
  }
  return start;
}

// The caller may next remove an older checkpoint, so the new name must reach the disk first. Some file systems do not
// offer to flush a folder, and nothing more can be done there.
void flush_name(const fs::path& file) {
  const OpenFile folder(file.has_parent_path() ? file.parent_path() : ".", O_RDONLY | O_DIRECTORY);
  if (folder.descriptor >= 0 && fsync(folder.descriptor) == 0) return;
  require_that(errno == EINVAL || errno == ENOTSUP || errno == ENOSYS || errno == EBADF || errno == EACCES, "write",
               file);
}

}  // namespace

void prepare_folder(const Communicator& ranks, const fs::path& folder) {
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    internal::make_folder(folder);
    internal::DraftFile(folder / "summary.json").append("\n");
  });
}

void write_file(const Communicator& ranks, const fs::path& path, std::string_view text) {
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    internal::DraftFile file(path);
    file.append(text);
    file.publish();
  });
}

namespace internal {

void require_shared_folder(const Communicator& ranks, const fs::path& folder) {
  if (ranks.size() == 1) return;
  // A name that no node can have, or remember as missing, from an earlier job.
  std::string name = fmt::format("shared-{}", std::chrono::system_clock::now().time_since_epoch().count());
  ranks.broadcast(name);
  std::optional<DraftFile> sign;
  ranks.agree([&] {
    if (ranks.rank() == 0) sign.emplace(folder / name);
  });
  ranks.agree([&] {
    if (status_of(DraftFile::path_for(folder / name))) return;
    throw InputError(
        "Rank {} does not share the folder '{}', in which all ranks write. Choose an --output that every node sees.",
        ranks.rank(), folder.string());
  });
}

Size step_in_name(const fs::path& file) {
  const std::string name = file.filename();
  return std::strtoll(name.substr(name.find('_') + 1).c_str(), nullptr, 10);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("Cannot make the folder '{}': {}.", folder.string(), error.message());
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  const std::optional<struct stat> first = status_of(a), second = status_of(b);
  return first && second && first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
    files.push_back(*entry);
  }
  if (error && status_of(folder)) throw Error("Cannot list the folder '{}': {}.", folder.string(), error.message());
  return files;
}

std::optional<std::string> read_if_present(const fs::path& path) {
  const std::optional<struct stat> status = status_of(path);
  if (!status || !S_ISREG(status->st_mode)) return {};
  const OpenFile file(path, O_RDONLY);
  require_that(file.descriptor >= 0, "read", path);
  std::string bytes(status->st_size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file.descriptor, &bytes[done], bytes.size() - done);
    if (count == 0) throw Error("Cannot read '{}': it ends before its size.", path.string());
    require_that(count > 0 || errno == EINTR, "read", path);
    if (count > 0) done += count;
  }
  return bytes;
}

Size append_to(const fs::path& path, std::string_view bytes) {
  const OpenFile file(path, O_WRONLY | O_CREAT);
  require_that(file.descriptor >= 0, "write", path);
  const Size start = append_whole(file.descriptor, bytes, path);
  require_that(fsync(file.descriptor) == 0, "write", path);
  if (start == 0) flush_name(path);
  return start;
}

FileParts::FileParts(const fs::path& path, fs::path shown, bool has_other_writers)
    : shown_(std::move(shown)), descriptor_(open(path.c_str(), O_WRONLY | O_CLOEXEC)) {
  require_that(descriptor_ >= 0, "write", shown_);
  // Without a lock on its part, a client of NFS may send back a whole page, and so undo another machine's write.
  struct statfs system{};
  needs_locks_ = has_other_writers && (fstatfs(descriptor_, &system) != 0 || system.f_type == NFS_SUPER_MAGIC);
}

FileParts::~FileParts() { close(descriptor_); }

void FileParts::write(Size offset, std::string_view bytes) const {
  if (bytes.empty()) return;
  const auto set_lock = [this, start = offset, length = std::ssize(bytes)](short type) {
    struct flock part{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    while (needs_locks_ && fcntl(descriptor_, F_OFD_SETLKW, &part) != 0) require_that(errno == EINTR, "lock", shown_);
  };
  set_lock(F_WRLCK);
  constexpr std::size_t piece = 8 << 20;
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), std::min(bytes.size(), piece), offset);
    require_that(written >= 0 || errno == EINTR, "write", shown_);
    if (written < 0) continue;
    // The disk works on this piece while the next is copied. It is only advice: flush tells of any failure.
    if (written == piece) sync_file_range(descriptor_, offset, written, SYNC_FILE_RANGE_WRITE);
    bytes.remove_prefix(written);
    offset += written;
  }
  set_lock(F_UNLCK);
}

void FileParts::flush() const { require_that(fsync(descriptor_) == 0, "write", shown_); }

DraftFile::DraftFile(const fs::path& target)
    : target_(target), descriptor_(open(path_for(target).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  require(descriptor_ >= 0);
}

DraftFile::~DraftFile() {
  close(descriptor_);
  if (!is_published_) unlink(path_for(target_).c_str());
}

fs::path DraftFile::path_for(const fs::path& target) {
  return target.parent_path() / ("." + target.filename().string() + ".part");
}

void DraftFile::append(std::string_view bytes) { append_whole(descriptor_, bytes, target_); }

void DraftFile::reserve(Size bytes) {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  int cause = end < 0 ? errno : EINTR;
  while (cause == EINTR) cause = fallocate(descriptor_, 0, end, bytes) == 0 ? 0 : errno;
  // Lustre over ZFS cannot reserve. There posix_fallocate would write to every block of the file, from this one rank.
  if (cause == EOPNOTSUPP) cause = ftruncate(descriptor_, end + bytes) == 0 ? 0 : errno;
  if (cause != 0) throw Error("{} ({} are needed)", std::strerror(cause), format_bytes(bytes));
}

void DraftFile::publish() {
  require(fsync(descriptor_) == 0);
  require(rename(path_for(target_).c_str(), target_.c_str()) == 0);
  is_published_ = true;
  flush_name(target_);
}

void DraftFile::require(bool succeeded) const { require_that(succeeded, "write", target_); }

}  // namespace internal
}  // namespace kiln
