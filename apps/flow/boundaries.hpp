// Which faces of a flow are walls, inflows, outflows and planes of symmetry. Everything here is collective.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/driver.hpp"

namespace kiln::apps {

/// Names of groups of faces. A group that would be empty has none.
struct FlowFaces {
  /// Those that the deck gives no condition for the flow.
  std::optional<std::string> default_walls;
  /// Those, and all others where the velocity is given.
  std::optional<std::string> with_velocity;
  std::optional<std::string> outflow;
  /// [direction of the normal]
  std::vector<std::optional<std::string>> symmetry;
};

/// Sorts the outer faces by the deck's boundaries, and adds those groups to the job's mesh.
FlowFaces sort_faces(Job& job, const std::vector<DeckValue>& boundaries);

/// Where they meet, walls and planes of symmetry win over a given velocity, so that nothing leaks at a lid's corners.
void fix_velocity(const Job& job, const std::vector<DeckValue>& boundaries, const FlowFaces& faces, Constraints& fixed);

/// Refuses a flow without an outflow into which more enters than leaves, or less.
class InflowBalance {
 public:
  /// It checks time 0 at once.
  InflowBalance(const Job& job, const FlowFaces& faces, const Constraints& velocities);

  /// u has the fixed values of this time.
  void check(const Vector& u, double time);

 private:
  struct Integrals {
    Quantity net, gross, speed;
  };

  DeckValue boundaries_;
  /// Nothing if there is no more to check.
  std::optional<Integrals> integrals_;
  double harmless_ = 0;
};

}  // namespace kiln::apps
