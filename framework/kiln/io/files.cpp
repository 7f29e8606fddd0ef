#include "kiln/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {

namespace fs = std::filesystem;

void prepare_folder(const Communicator& ranks, const fs::path& folder) {
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw Error("Cannot make the folder '{}': {}.", folder.string(), error.message());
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

Size step_in_name(const fs::path& file) {
  const std::string name = file.filename();
  return std::atoll(name.substr(name.find('_') + 1).c_str());
}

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

void DraftFile::append(std::string_view bytes) {
  const off_t start = lseek(descriptor_, 0, SEEK_CUR);
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (const int cause = errno; cause != EINTR) {
      // Undo the partial write, or a reader could take a cut-off line for a whole one.
      [[maybe_unused]] const int ignored = ftruncate(descriptor_, start);
      errno = cause;
      require(false);
    }
  }
}

void DraftFile::reserve(Size bytes) {
  // Where the file system cannot reserve, this writes a byte to each block.
  int cause = 0;
  do cause = posix_fallocate(descriptor_, 0, bytes);
  while (cause == EINTR);
  if (cause != 0) throw Error("{} ({} are needed)", std::strerror(cause), format_bytes(bytes));
}

void DraftFile::publish() {
  require(fsync(descriptor_) == 0);
  require(rename(path_for(target_).c_str(), target_.c_str()) == 0);
  is_published_ = true;
  // The caller may now remove an older checkpoint, so the new name must reach the disk first. Some file systems refuse
  // to flush a folder, and nothing more can be done there.
  const int folder = open(fs::absolute(target_).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

void DraftFile::require(bool succeeded) const {
  if (!succeeded) throw Error("Cannot write '{}': {}.", target_.string(), std::strerror(errno));
}

}  // namespace internal
}  // namespace kiln
