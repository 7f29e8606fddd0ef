#include "kiln/operator/constraints/fixed_on_links.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/space/node_turns.hpp"

namespace kiln::internal {
namespace {

// The components that the equations fix, unless they also tie some together.
std::optional<std::set<int>> components_fixed_by(const std::vector<Equation>& equations) {
  const auto solved = eliminate(equations);
  std::set<int> fixed;
  for (int c = 0; c < 3; ++c) {
    if (!solved[c]) continue;
    if (std::hypot((*solved[c])[(c + 1) % 3], (*solved[c])[(c + 2) % 3]) > rotation_tolerance) return {};
    fixed.insert(c);
  }
  return fixed;
}

}  // namespace

FixedOnLinks::FixedOnLinks(Space space) : space_(std::move(space)) { find_entries(); }

std::vector<FixedOnLinks::Place> FixedOnLinks::places_of(const Group& group) const {
  const Mesh& mesh = space_.mesh();
  const int dimension = mesh.dimension();
  const Size width = space_.numbering().width;
  const PerCell<Resampling> to_nodes = mesh.data().geometry_to_nodes(space_.degree());
  std::vector<double> points(width * dimension), work;
  std::vector<Place> places;
  Index loaded = -1;
  for (const auto& [part, node, id, turn] : linked_nodes(space_, group.parts)) {
    if (std::exchange(loaded, part.element) != part.element) {
      to_nodes[mesh.data().kind(part.element)].apply(dimension, mesh.nodes(part.element).data(), points.data(), work);
    }
    places.push_back({id, turn, mesh.element_ids()[part.element] * width + node});
    std::copy_n(&points[Size{node} * dimension], dimension, places.back().x.begin());
  }
  places = mesh.communicator().all_gather(places);
  std::ranges::sort(places, {}, [](const Place& place) { return std::tuple(place.id, place.turn, place.order); });
  const auto view = [](const Place& place) { return std::pair(place.id, place.turn); };
  places.erase(std::ranges::unique(places, {}, view).begin(), places.end());
  return places;
}

std::vector<double> FixedOnLinks::add(const std::string& group, int first_component, int components,
                                      std::vector<Index>& nodes) {
  if (const auto known = std::ranges::find(groups_, group, &FixedGroup::name); known != groups_.end()) {
    std::rotate(known, known + 1, groups_.end());
  } else {
    groups_.push_back({group, places_of(space_.mesh().group(group))});
  }
  FixedGroup& fixed = groups_.back();
  for (int c = 0; c < components; ++c) fixed.rules[first_component + c] = {rules_, c};
  ++rules_;
  const std::span<const GlobalIndex> ids = space_.node_ids();
  const auto is_linked = [&](Index node) {
    return std::ranges::binary_search(fixed.places, ids[node], {}, &Place::id);
  };
  for (const Index node : nodes) {
    if (is_linked(node)) own_nodes_[ids[node]] = node;
  }
  std::erase_if(nodes, is_linked);
  find_entries();

  std::vector<double> coordinates;
  for (int d = 0; d < space_.dimension(); ++d) {
    for (const Place& place : fixed.places) coordinates.push_back(place.x[d]);
  }
  return coordinates;
}

std::vector<Equation> FixedOnLinks::equations(const FixedGroup& group, Size place,
                                              const std::vector<std::vector<double>>& values) const {
  const Matrix3 seen = space_.mesh().data().turns[group.places[place].turn].matrix();
  std::vector<Equation> all;
  for (const auto& [c, rule] : group.rules) {
    const double value = values.empty() ? 0 : values[rule.first][rule.second * group.places.size() + place];
    all.push_back({seen[c][0], seen[c][1], seen[c][2], value});
  }
  return all;
}

std::string FixedOnLinks::where(const Place& place) const {
  return format_point(std::span(place.x).first(space_.dimension()));
}

void FixedOnLinks::find_entries() {
  std::set<Index> entries;
  for (const auto [node, turn] : space_.numbering().turned) {
    for (int c = 0; c < space_.components() && node < space_.nodes(); ++c) {
      if (space_.mesh().data().turns[turn].completion[c][c] == 0) entries.insert(c * space_.nodes() + node);
    }
  }
  refusal_.clear();
  for (const FixedGroup& group : groups_) {
    std::optional<std::set<int>> last;
    for (Size p = 0; p < std::ssize(group.places) && refusal_.empty(); ++p) {
      const Place& place = group.places[p];
      const auto fixed = components_fixed_by(equations(group, p));
      if (!fixed || (p > 0 && group.places[p - 1].id == place.id && fixed != last)) {
        refusal_ = fmt::format(
            "'{}' fixes only some components at {}, where a periodic link rotates them into the others. Fix all the "
            "components that the rotation mixes, or fix these away from the link.",
            group.name, where(place));
      } else if (const auto own = own_nodes_.find(place.id); own != own_nodes_.end()) {
        for (const int c : *fixed) entries.insert(c * space_.nodes() + own->second);
      }
      last = fixed;
    }
  }
  entries_.assign(entries.begin(), entries.end());
}

void FixedOnLinks::require_expressible() const {
  if (!refusal_.empty()) throw InputError("{}", refusal_);
}

void FixedOnLinks::impose(const std::vector<std::vector<double>>& values, std::span<const Index> others,
                          Vector& u) const {
  std::vector<double> stored(entries_.size());
  double largest = 0, worst = 0;
  std::string worst_place;
  for (const FixedGroup& group : groups_) {
    std::array<double, 3> vector{};
    for (Size p = 0; p < std::ssize(group.places); ++p) {
      const Place& place = group.places[p];
      const std::vector<Equation> asked = equations(group, p, values);
      if (p == 0 || group.places[p - 1].id != place.id) {
        const auto solved = eliminate(asked);
        const auto own = own_nodes_.find(place.id);
        for (int c = 0; c < 3; ++c) {
          vector[c] = solved[c] ? solved[c]->back() : 0;
          if (!solved[c] || own == own_nodes_.end()) continue;
          stored[std::ranges::lower_bound(entries_, c * space_.nodes() + own->second) - entries_.begin()] = vector[c];
        }
      }
      for (const auto& [x, y, z, value] : asked) {
        largest = std::max(largest, std::abs(value));
        const double miss = std::abs(x * vector[0] + y * vector[1] + z * vector[2] - value);
        if (!(miss > worst)) continue;
        worst = miss;
        worst_place = fmt::format("'{}' at {}", group.name, where(place));
      }
    }
  }
  constexpr double tolerance = 1e-5;
  const Communicator& ranks = u.runtime().communicator();
  if (ranks.any(worst > tolerance * largest)) {
    // Values that pass through zero on the link are only round-off there, so the rest give the scale.
    const std::span<const double> all = u.read();
    for (const Index entry : others) largest = std::max(largest, std::abs(all[entry]));
    if (ranks.any(worst > tolerance * ranks.max(largest))) {
      throw InputError(
          "The fixed vector of {} is out by {:.3g} from what the periodic link makes of it. It must rotate from one "
          "side of the link to the other, and on the axis it must lie along the axis.",
          worst_place, worst);
    }
  }
  const Array<Index> places(u.runtime().device(), entries_, "fixed on links");
  const Array<double> numbers(u.runtime().device(), stored, "fixed on links");
  for_each(u.runtime(), places.size(),
           kernel::CopyNodes<double>{places.size(), {in(numbers), nullptr, 1, 0}, {inout(u), in(places), 1, 0}, 1});
  u.runtime().device().synchronize();  // The two arrays end here.
}

}  // namespace kiln::internal
