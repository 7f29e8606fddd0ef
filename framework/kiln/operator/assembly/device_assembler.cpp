#include "kiln/operator/assembly/device_assembler.hpp"

#include <algorithm>
#include <deque>

#include "kiln/core/threads.hpp"
#include "kiln/kernel/sparse/assembly.hpp"

namespace kiln::internal {

DeviceAssembler::DeviceAssembler(const Space& space, std::span<const Term* const> terms)
    : space_(space), terms_(terms.begin(), terms.end()), items_(item_nodes()), uses_(space.runtime(), items_) {
  const Runtime& runtime = space.runtime();
  pattern_ = product(runtime, transposed(runtime, items_, uses_), items_);
  for_each(runtime, pattern_.rows, sparse::SortRows<Index>{in(pattern_.starts), inout(pattern_.indices)});
}

BlockMatrix DeviceAssembler::item_nodes() const {
  const Runtime& runtime = space_.runtime();
  const Nodes& nodes = *space_.shared_nodes();
  const Size per_item = nodes.per_element();
  std::vector<Size> starts{0};
  for (const Term* term : terms_) {
    for (Index item = 0; item < term->domain->padded_items(); ++item) {
      starts.push_back(starts.back() + (term->domain->is_padding(item) ? 0 : per_item));
    }
  }
  Array<Index> ids(runtime.device(), starts.back(), "matrix nodes");
  Index* all = ids.write().data();
  const std::span<const GlobalIndex> global = nodes.numbering.global_ids;
  const Size* first = starts.data();
  for (const Term* term : terms_) {
    const Domain& domain = *term->domain;
    const auto orders = domain.node_orders(nodes.basis.size());
    parallel_for("matrix nodes", domain.padded_items(), [&](Size item) {
      if (first[item] == first[item + 1]) return;
      const auto [element, entity] = domain.part(static_cast<Index>(item));
      std::ranges::transform(orders[entity], all + first[item],
                             [&, own = nodes.of_element(element)](int node) { return global[own[node]]; });
    });
    first += domain.padded_items();
  }
  return {std::ssize(starts) - 1, space_.nodes(), 0, 0, {runtime.device(), starts, "matrix nodes"}, std::move(ids)};
}

BlockMatrix DeviceAssembler::assemble(std::span<const StoredTangent> tangents) const {
  const Runtime& runtime = space_.runtime();
  const int size = space_.components(), per_item = static_cast<int>(space_.shared_nodes()->per_element());
  BlockMatrix matrix{pattern_.rows,
                     pattern_.columns,
                     size,
                     size,
                     pattern_.starts.share(),
                     pattern_.indices.share(),
                     zeros<double>(runtime, pattern_.entries() * size * size)};

  // A term whose tangent is zero has no kernel, and its columns stay zero.
  std::deque<std::pair<ElementColumns, Size>> sources;
  Size stride = 0;
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    if (tangents[t].pattern.numbers > 0) sources.emplace_back(ElementColumns(*terms_[t], tangents[t]), stride);
    stride += Size{terms_[t]->domain->padded_items()} * per_item * size;
  }
  // One node's columns at a time, since all would take more memory than the matrix does.
  Array<double> columns = zeros<double>(runtime, stride * size);
  for (int node = 0; node < per_item; ++node) {
    for (auto& [source, offset] : sources) {
      for (Size c = 0; c < size; ++c) source.write(c * per_item + node, inout(columns) + c * stride + offset);
    }
    for_each(runtime, matrix.rows,
             sparse::AddElementColumns{items_.read(), per_item, node, in(uses_.starts), in(uses_.entries), in(columns),
                                       stride, tangents.front().interleave, matrix.modify()});
  }
  return matrix;
}

}  // namespace kiln::internal
