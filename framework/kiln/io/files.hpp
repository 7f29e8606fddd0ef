// Files that appear under their name only when whole. Failures are errors on every rank.
#pragma once

#include <filesystem>
#include <string_view>

#include "kiln/comm/communicator.hpp"

namespace kiln {

/// Makes the folder, and proves that it can be written to before any work depends on that. Collective.
void prepare_folder(const Communicator& ranks, const std::filesystem::path& folder);

/// Writes rank 0's text. Collective.
void write_file(const Communicator& ranks, const std::filesystem::path& path, std::string_view text);

namespace internal {

/// The number after the first '_' of a name such as checkpoint_000100.h5, or 0.
Size step_in_name(const std::filesystem::path& file);

/// A file under a temporary name beside its target. It is removed unless it is published. Not collective.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& target);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  static std::filesystem::path path_for(const std::filesystem::path& target);

  void append(std::string_view bytes);
  /// Takes the disk space now, so that later writes within this size cannot find the disk full. Its error gives only
  /// the cause.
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
