#pragma once

#include <string>
#include <vector>

namespace kiln::internal {

/// How one deck of `kiln test` went.
struct Verdict {
  enum class Kind { passed, failed, bad_input, unjudged, refreshed };

  std::string deck;
  Kind kind = Kind::passed;
  std::vector<std::string> lines;
  double seconds = 0;
};

/// JUnit's XML, in which a deck that was not judged is skipped.
std::string junit(const std::vector<Verdict>& verdicts);

}  // namespace kiln::internal
