#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kiln/mesh/topology/turns.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {

/// A vector's fixed values at the nodes of rotating links. A group states them as its own elements see them, perhaps on
/// both sides of a link, so they are turned back and must agree. These nodes are few, and every rank knows them all.
class FixedOnLinks {
 public:
  explicit FixedOnLinks(Space space);

  /// Adds a rule, and takes the nodes that are dealt with here out of the group's own `nodes`. Returns the places at
  /// which impose needs the rule's values: [dimension][place]. Collective.
  std::vector<double> add(const std::string& group, int first_component, int components, std::vector<Index>& nodes);

  /// This rank's fixed entries, with those that follow from others on an axis.
  const std::vector<Index>& entries() const { return entries_; }
  /// Refuses rules that do not fix whole components of what is stored. A later rule may still mend that.
  void require_expressible() const;

  /// The values are [rule][component][place]. u has its other fixed values, at `others`. Collective.
  void impose(const std::vector<std::vector<double>>& values, std::span<const Index> others, Vector& u) const;

 private:
  struct Place {
    GlobalIndex id;
    int turn;
    GlobalIndex order;  ///< The same on any partition.
    std::array<double, 3> x;
  };
  struct FixedGroup {
    std::string name;
    std::vector<Place> places;  ///< By node, with one for each of its turns.
    /// By component: the rule, and which of the rule's components it is.
    std::map<int, std::pair<int, int>> rules;
  };

  std::vector<Place> places_of(const Group& group) const;
  /// What the group asks of the stored vector at one place. Without values, the right-hand sides are zero.
  std::vector<Equation> equations(const FixedGroup& group, Size place,
                                  const std::vector<std::vector<double>>& values = {}) const;
  std::string where(const Place& place) const;
  void find_entries();

  Space space_;
  std::vector<FixedGroup> groups_;  ///< In the order of their last rules.
  int rules_ = 0;
  std::map<GlobalIndex, Index> own_nodes_;
  std::vector<Index> entries_;  ///< Ascending.
  std::string refusal_;
};

}  // namespace kiln::internal
