// Files that appear under their name only when whole. Failures are errors on every rank.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/comm/communicator.hpp"

namespace kiln {

/// Makes the folder, and proves that it can be written to before any work depends on that. Collective.
void prepare_folder(const Communicator& ranks, const std::filesystem::path& folder);

/// Writes rank 0's text. Collective.
void write_file(const Communicator& ranks, const std::filesystem::path& path, std::string_view text);

namespace internal {

/// An InputError unless all ranks see one folder under this name. Collective.
void require_shared_folder(const Communicator& ranks, const std::filesystem::path& folder);

/// The number after the first '_' of a name such as checkpoint_000100.h5, or 0.
Size step_in_name(const std::filesystem::path& file);

/// With the folders above it. Not collective.
void make_folder(const std::filesystem::path& folder);

// These three tell a missing file from one that cannot be looked at, which is an Error. They are not collective.

/// Whether both exist and are one file or folder.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);
/// The folder's entries, in no order.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);
/// Nothing if there is no such file.
std::optional<std::string> read_if_present(const std::filesystem::path& path);

/// Adds to the end of a file, which it makes if need be, and flushes it to the disk. Returns the size before. Not
/// collective.
Size append_to(const std::filesystem::path& path, std::string_view bytes);

/// A file that exists, open for writing over parts of it while other ranks write over others. Not collective.
class FileParts {
 public:
  /// Errors name the file as `shown`.
  FileParts(const std::filesystem::path& path, std::filesystem::path shown, bool has_other_writers);
  ~FileParts();
  FileParts(const FileParts&) = delete;
  FileParts& operator=(const FileParts&) = delete;

  void write(Size offset, std::string_view bytes) const;
  /// Returns when all that was written is on the disk.
  void flush() const;

 private:
  std::filesystem::path shown_;
  int descriptor_;
  bool needs_locks_ = false;
};

/// A file under a temporary name beside its target. It is removed unless it is published. Not collective.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& target);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  static std::filesystem::path path_for(const std::filesystem::path& target);

  void append(std::string_view bytes);
  /// Takes the disk space for so many more bytes now, so that writing them cannot find the disk full. Its error gives
  /// only the cause.
  void reserve(Size bytes);
  /// Flushes the file to the disk and moves it to its target. Whoever has the old file open can still read it.
  /// Appending may go on afterwards.
  void publish();

 private:
  void require(bool succeeded) const;

  std::filesystem::path target_;
  int descriptor_;
  bool is_published_ = false;
};

}  // namespace internal
}  // namespace kiln
