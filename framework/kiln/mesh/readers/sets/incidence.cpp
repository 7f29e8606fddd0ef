#include "kiln/mesh/readers/sets/incidence.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::internal {

Incidence::Incidence(const FileMesh& file) : file_(file), starts_(file.nodes.size() + 1) {
  const auto for_each_node = [&, dimension = file.dimension()](const auto& visit) {
    for (int b = 0; b < std::ssize(file.blocks); ++b) {
      const ElementBlock& block = file.blocks[b];
      for (Index e = 0; e < block.size() && block.dimension() == dimension; ++e) {
        for (const Index node : block.nodes_of(e)) visit(node, ElementPlace{b, e});
      }
    }
  };
  for_each_node([&](Index node, ElementPlace) { ++starts_[node]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  elements_.resize(starts_.back());
  // Each node's list is filled from its end, which leaves its start.
  for_each_node([&](Index node, ElementPlace element) { elements_[--starts_[node]] = element; });
}

bool Incidence::is_outer(ElementPlace element, const std::vector<int>& side) const {
  const std::span<const Index> own = file_.blocks[element.block].nodes_of(element.element);
  const int quietest = std::ranges::min(side, {}, [&](int corner) { return elements_at(own[corner]).size(); });
  return std::ranges::none_of(elements_at(own[quietest]), [&](ElementPlace other) {
    const std::span<const Index> nodes = file_.blocks[other.block].nodes_of(other.element);
    const auto has = [&](int corner) { return std::ranges::count(nodes, own[corner]) > 0; };
    return other != element && std::ranges::all_of(side, has);
  });
}

}  // namespace kiln::internal
