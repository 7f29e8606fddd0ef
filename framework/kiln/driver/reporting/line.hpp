#pragma once

#include <string>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/operator/quantity.hpp"

namespace kiln::internal {

/// A report that samples a quantity along a straight line, into a file of its own. Everything here is collective.
class Line {
 public:
  Line(const Job& job, const DeckValue& entry, Quantity quantity);

  /// Refuses a line that leaves the mesh or the quantity's regions.
  void check(const Vector& u) const { csv(u); }
  /// So that an earlier run's file cannot pass for this one's.
  void remove_file() const;
  /// At the job's present time.
  void write(const Vector& u) const;

 private:
  std::string csv(const Vector& u) const;
  std::filesystem::path file() const { return job_.output / (entry_.key() + ".csv"); }

  const Job& job_;
  DeckValue entry_;
  Quantity quantity_;
  std::vector<double> from_, to_;
  Size points_;
};

}  // namespace kiln::internal
