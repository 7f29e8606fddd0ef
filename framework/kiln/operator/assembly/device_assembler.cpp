#include "kiln/operator/assembly/device_assembler.hpp"

#include <algorithm>

#include "kiln/core/threads.hpp"
#include "kiln/kernel/sparse/assembly.hpp"

namespace kiln::internal {
namespace {

/// The items whose matrices are made at once. All would take more memory than the sparse matrix does.
Index batch_size(const Domain& domain, int nodes_per_item, Size width) {
  // Each column reads the items' tangents again, so a CPU takes few enough to keep those in its cache.
  constexpr Size numbers_on_cpu = 1 << 13, least_on_gpu = 4096;
  const Size wanted = domain.runtime().device().is_gpu()
                          ? std::max<Size>(domain.items() / (4 * nodes_per_item), least_on_gpu)
                          : divide_up(numbers_on_cpu, width * width);
  return static_cast<Index>(std::min<Size>(divide_up(wanted, Domain::batch) * Domain::batch, domain.padded_items()));
}

}  // namespace

DeviceAssembler::DeviceAssembler(const Space& space, std::span<const Term* const> terms)
    : space_(space), terms_(terms.begin(), terms.end()), items_(item_nodes()), uses_(space.runtime(), items_) {
  const Runtime& runtime = space.runtime();
  pattern_ = product(runtime, transposed(runtime, items_, uses_), items_);
  for_each(runtime, pattern_.rows, sparse::SortRows<Index>{in(pattern_.starts), inout(pattern_.indices)});
}

BlockMatrix DeviceAssembler::item_nodes() const {
  const Runtime& runtime = space_.runtime();
  const Nodes& nodes = *space_.shared_nodes();
  std::vector<Size> starts{0};
  for (const Term* term : terms_) {
    const Size per_item = term->domain->element(space_).size();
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
    const auto orders = domain.node_orders(domain.element(space_));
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
  const int size = space_.components();
  BlockMatrix matrix{pattern_.rows,
                     pattern_.columns,
                     size,
                     size,
                     pattern_.starts.share(),
                     pattern_.indices.share(),
                     zeros<double>(runtime, pattern_.entries() * size * size)};

  Index first_item = 0;
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    // A term whose tangent is zero has no kernel.
    if (tangents[t].pattern.numbers > 0) add(*terms_[t], tangents[t], first_item, matrix);
    first_item += terms_[t]->domain->padded_items();
  }
  return matrix;
}

void DeviceAssembler::add(const Term& term, const StoredTangent& tangent, Index first_item, BlockMatrix& matrix) const {
  const Runtime& runtime = space_.runtime();
  const Domain& domain = *term.domain;
  const int per_item = static_cast<int>(domain.element(space_).size());
  const Size width = Size{per_item} * space_.components();
  const Index batch = batch_size(domain, per_item, width);
  const Size stride = batch * width;
  ElementColumns source(term, tangent);
  Array<double> matrices = zeros<double>(runtime, stride * width);
  for (const Domain::Segment segment : {domain.interior(), domain.halo()}) {
    for (Index first = segment.first; first < segment.end(); first += batch) {
      const Domain::Segment items{first, std::min(batch, segment.end() - first)};
      for (Size column = 0; column < width; ++column) source.write(column, items, inout(matrices) + column * stride);
      for_each(
          runtime, Size{items.count} * per_item,
          sparse::AddElementMatrices{items_.read(), per_item, first_item + first, items.count, in(uses_.starts),
                                     in(uses_.entries), in(matrices), stride, tangent.interleave, matrix.modify()});
    }
  }
}

}  // namespace kiln::internal
