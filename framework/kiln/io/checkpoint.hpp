#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/io/history.hpp"
#include "kiln/io/journal.hpp"
#include "kiln/io/results.hpp"
#include "kiln/io/slabs.hpp"
#include "kiln/operator/state/element_rows.hpp"
#include "kiln/space/carried.hpp"

namespace kiln {

/// What a run needs to go on, besides its fields. It is the same on all ranks.
struct RunState {
  Size step = 0;
  double time = 0;
  std::string deck;
  std::map<std::string, Table> tables;  ///< Such as the history so far.
  /// Internal: vectors of the space that only some runs have. Restoring gives all that the file holds.
  std::map<std::string, std::shared_ptr<Vector>> extras;
  /// Internal: more checkpoints will follow, so long tables may go into journals beside the file.
  bool is_interim = false;
  /// Internal: the state at quadrature points. Restoring gives what the file holds.
  internal::ElementRows points = {};
};

/// The files checkpoint_STEP.h5 of one folder. They do not depend on the partition or the backend. Each field is a
/// vector of the space, and keeps every bit. Everything here is collective.
class Checkpoints {
 public:
  static constexpr Size format = 1;

  Checkpoints(const Space& space, std::filesystem::path folder);

  /// Internal: has each file keep a vector of another space on the same mesh. Restoring sets it, if the file has it.
  void carry(const std::string& name, const Carried::Values& values);

  /// Newest first. A folder that cannot be listed is an Error.
  static std::vector<std::filesystem::path> list(const Communicator& ranks, const std::filesystem::path& folder);
  /// Removes the folder's checkpoints but these, and what killed writers have left of others.
  static void remove(const Communicator& ranks, const std::filesystem::path& folder,
                     const std::vector<std::filesystem::path>& kept = {});

  /// Makes the folder if need be. Once the file has been read back, it removes all others but the last one that was
  /// written or restored. Returns the file's path.
  std::filesystem::path write(const RunState& run, const std::vector<ResultField>& fields);

  /// Sets the fields. A file that is damaged, or is of another mesh, degree or set of fields, is an InputError.
  RunState restore(const std::filesystem::path& file, std::vector<ResultField>& fields);
  /// The same for the newest sound file, with a warning for each damaged one. Nothing if there is no checkpoint. A file
  /// that cannot be read is an error, and is never passed over.
  std::optional<RunState> restore_newest(std::vector<ResultField>& fields);

 private:
  RunState restore_from(const std::filesystem::path& file, std::vector<ResultField>& fields, bool needs_journals);
  void require_sizes(const std::vector<ResultField>& fields) const;

  /// How the vectors of one space lie in a file.
  struct Layout {
    explicit Layout(const Space& its_space);
    internal::SlabValues to_slab(const Vector& field) const;
    void from_slab(const internal::SlabValues& stored, Vector& field) const;

    Space space;
    internal::Redistribution rows;
  };
  struct CarriedVector {
    std::shared_ptr<const Layout> layout;
    std::shared_ptr<Vector> values;
  };

  Space space_;
  Size fingerprint_;
  Layout layout_;
  std::map<std::string, CarriedVector> carried_;
  std::filesystem::path folder_, last_;
  std::map<std::string, std::optional<internal::JournalEntry>> journals_;  // By table, as last written.
};

}  // namespace kiln
