#include "kiln/operator/assembly/element_matrices.hpp"

#include <numeric>

#include "kiln/core/threads.hpp"
#include "kiln/operator/assembly/turned_matrices.hpp"
#include "kiln/operator/terms/linear_plans.hpp"

namespace kiln::internal {
namespace {

/// A hexahedron's vertices, edges, faces and inside.
constexpr int most_entities = 27;

/// The stored apply, from one unit vector on every element to each element's own results.
KernelPlan unit_plan(const Term& term, const TangentPattern& pattern) {
  Ports unused;
  KernelPlan plan = stored_plan(term, pattern, unused, Precision::full, 1);
  plan.is_hot = false;
  const Space& space = *term.input_space();
  plan.effort = static_cast<int>(term.domain->element(space).size()) * space.components() * space.components();
  plan.sources.front().access = kernel::Access::unit;
  plan.targets.front().access = kernel::Access::direct;
  plan.sources.front().port = plan.targets.front().port = nullptr;
  return plan;
}

std::vector<GlobalIndex> keys_of(const Domain& domain) {
  std::vector<GlobalIndex> keys(domain.padded_items());
  for (Index item = 0; item < domain.padded_items(); ++item) {
    const auto [element, entity] = domain.part(item);
    keys[item] = (domain.mesh() != nullptr ? domain.mesh()->element_ids()[element] : element) * most_entities + entity;
  }
  return keys;
}

void clear_marked_columns(ElementMatrices& matrices, const MatrixSide& side, std::span<const double> marks) {
  const Size nodes = std::ssize(marks) / side.block;
  for (Size place = 0; place < std::ssize(matrices.columns); ++place) {
    for (Size c = 0; c < side.block && matrices.columns[place] >= 0; ++c) {
      if (marks[c * nodes + matrices.columns[place]] == 0) continue;
      const Size item = place / matrices.column_nodes,
                 column = c * matrices.column_nodes + place % matrices.column_nodes;
      double* first = &matrices.values[column * matrices.column_stride() + matrices.start(item, 0, 0)];
      for (Size row = 0; row < matrices.height; ++row) first[row * matrices.interleave] = 0;
    }
  }
}

/// One node's rows in one item.
struct GhostRows {
  GlobalIndex key;
  Size place;  ///< In ElementMatrices::rows.
  Size ghost;  ///< Among the sender's ghosts that the receiver owns.
};

/// [owner]
std::vector<std::vector<GhostRows>> ghost_rows(const ElementMatrices& matrices, const MatrixSide& side) {
  std::vector<std::pair<int, Index>> homes;
  for (const auto [rank, count] : side.space.numbering().halo.owners) {
    for (Index ghost = 0; ghost < count; ++ghost) homes.emplace_back(rank, ghost);
  }
  std::vector<std::vector<GhostRows>> found(side.space.runtime().communicator().size());
  for (Size place = 0; place < std::ssize(matrices.rows); ++place) {
    if (matrices.rows[place] < side.owned) continue;
    const auto [rank, ghost] = homes[matrices.rows[place] - side.owned];
    found[rank].push_back({matrices.keys[place / matrices.row_nodes], place, ghost});
  }
  return found;
}

/// [column][node's rows][component]
std::vector<double> values_of(const ElementMatrices& matrices, std::span<const GhostRows> chosen, int block) {
  std::vector<double> values;
  for (Size column = 0; column < std::ssize(matrices.values); column += matrices.column_stride()) {
    for (const GhostRows& rows : chosen) {
      const Size item = rows.place / matrices.row_nodes, node = rows.place % matrices.row_nodes;
      for (int c = 0; c < block; ++c) values.push_back(matrices.values[column + matrices.start(item, node, c)]);
    }
  }
  return values;
}

std::vector<GlobalIndex> column_ids_of(const ElementMatrices& matrices, std::span<const GhostRows> chosen,
                                       const MatrixSide& side) {
  std::vector<GlobalIndex> ids;
  for (const GhostRows& rows : chosen) {
    const Index* nodes = &matrices.columns[rows.place / matrices.row_nodes * matrices.column_nodes];
    for (Size n = 0; n < matrices.column_nodes; ++n) ids.push_back(side.ids[nodes[n]]);
  }
  return ids;
}

}  // namespace

ElementColumns::ElementColumns(const Term& term, StoredTangent tangent)
    : tangent_(std::move(tangent)),
      kernel_(unit_plan(term, tangent_.pattern)),
      height_(term.domain->element(*term.output_space()).size() * term.output_space()->components()) {
  kernel_.prepare({});
  tangent_.bind_to(kernel_, *kernel_.plan().tangent_binding);
}

Source ElementColumns::source(const Term& term, const TangentPattern& pattern) {
  return likeliest_source(unit_plan(term, pattern));
}

void ElementColumns::write(Size column, double* results) {
  for (const Domain::Segment items : {kernel_.domain().interior(), kernel_.domain().halo()}) {
    if (items.count > 0) write(column, items, results + items.first * height_);
  }
}

void ElementColumns::write(Size column, Domain::Segment items, double* results) {
  kernel_.set_unit_entry(static_cast<int>(column));
  // The kernel counts from the domain's first item.
  kernel_.bind(kernel_.plan().targets.front().binding, results - items.first * height_);
  kernel_.launch(items);
}

MatrixSide::MatrixSide(Space of)
    : space(std::move(of)),
      block(space.shared_nodes()->mesh ? space.components() : 1),
      owned(static_cast<Index>(space.size() / block)),
      ids(space.numbering().global_ids) {
  if (space.shared_nodes()->mesh) return;
  ids.resize(owned);
  std::iota(ids.begin(), ids.end(), 0);
}

std::vector<Index> MatrixSide::item_nodes(const Domain& domain) const {
  const Nodes& nodes = *space.shared_nodes();
  const auto orders = domain.node_orders(domain.element(space));
  const Size count = per_item(domain);
  std::vector<Index> result(domain.padded_items() * count, -1);
  parallel_for("matrix nodes", domain.padded_items(), [&](Size item) {
    if (domain.is_padding(static_cast<Index>(item))) return;
    const auto [element, entity] = domain.part(static_cast<Index>(item));
    const Index* of_element = nodes.of_element(element);
    Index* next = &result[item * count];
    for (int c = 0; c < space.components() / block; ++c) {
      for (const int node : orders[entity]) *next++ = static_cast<Index>(of_element[node] + c * nodes.component_stride);
    }
  });
  return result;
}

ElementMatrices element_matrices(const Term& term, const StoredTangent& tangent, const MatrixSide& rows,
                                 const MatrixSide& columns, std::span<const double> marks) {
  const Domain& domain = *term.domain;
  ElementMatrices matrices{rows.per_item(domain),     columns.per_item(domain), rows.per_item(domain) * rows.block,
                           tangent.interleave,        keys_of(domain),          rows.item_nodes(domain),
                           columns.item_nodes(domain)};
  const Size width = matrices.column_nodes * columns.block;
  domain.runtime().communicator().agree([&] { matrices.values.reserve(width * matrices.column_stride()); });

  ElementColumns source(term, tangent);
  Array<double> results(domain.runtime().device(), matrices.column_stride(), "element matrices");
  for (Size column = 0; column < width; ++column) {
    source.write(column, results.write(Side::device).data());
    matrices.values.insert(matrices.values.end(), results.read().begin(), results.read().end());
  }
  turn_to_stored(matrices, rows.space, columns.space);
  if (!marks.empty()) clear_marked_columns(matrices, columns, marks);
  return matrices;
}

std::vector<ElementMatrices> exchange_ghost_rows(const ElementMatrices& mine, const MatrixSide& rows,
                                                 MatrixSide& columns) {
  const Communicator& ranks = rows.space.runtime().communicator();
  std::vector<std::vector<GhostRows>> headings = ghost_rows(mine, rows);
  std::vector<std::vector<double>> values;
  std::vector<std::vector<GlobalIndex>> ids;
  for (const auto& chosen : headings) {
    values.push_back(values_of(mine, chosen, rows.block));
    ids.push_back(column_ids_of(mine, chosen, columns));
  }
  headings = ranks.all_to_all(headings);
  values = ranks.all_to_all(values);
  ids = ranks.all_to_all(ids);

  std::vector<ElementMatrices> received;
  const Index* shared = rows.space.numbering().halo.shared.data();
  for (const auto [rank, count] : rows.space.numbering().halo.readers) {
    ElementMatrices theirs{
        .row_nodes = 1, .column_nodes = mine.column_nodes, .height = rows.block, .values = std::move(values[rank])};
    for (const GhostRows& heading : headings[rank]) {
      theirs.keys.push_back(heading.key);
      theirs.rows.push_back(shared[heading.ghost]);
    }
    theirs.columns.resize(ids[rank].size());
    std::iota(theirs.columns.begin(), theirs.columns.end(), static_cast<Index>(columns.ids.size()));
    columns.ids.insert(columns.ids.end(), ids[rank].begin(), ids[rank].end());
    received.push_back(std::move(theirs));
    shared += count;
  }
  return received;
}

}  // namespace kiln::internal
