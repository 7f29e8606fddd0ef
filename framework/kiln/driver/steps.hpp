#pragma once

#include "kiln/deck/value.hpp"

namespace kiln {

/// Steps of one length from time 0. The last is shorter if need be.
struct Steps {
  /// `time` is the deck's block, which is blamed for a count beyond reason.
  Steps(const DeckValue& time, double its_end, double its_length);

  double time_after(Size step) const;
  /// Internal: the steps of a run that resumes here, perhaps after steps of another length.
  Steps resumed(const DeckValue& block, Size step, double time) const;

  double end, length;
  Size count;

 private:
  Size first_ = 0;
  double start_ = 0;  ///< The time after step first_.
};

}  // namespace kiln
