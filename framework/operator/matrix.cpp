#include <algorithm>
#include <bit>
#include <numeric>

#include "kiln/operator/assembly.hpp"
#include "kiln/operator/linear_plans.hpp"

namespace kiln::internal {
namespace {

using Entry = MatrixAssembler::Entry;

/// The stored apply, from one unit vector on every element to each element's own results.
KernelPlan unit_plan(const Term& term, const TangentPattern& pattern) {
  Ports unused;
  KernelPlan plan = stored_plan(term, pattern, unused, Precision::full, 1);
  plan.is_hot = false;
  plan.sources.front().access = kernel::Access::unit;
  plan.targets.front().access = kernel::Access::direct;
  plan.sources.front().port = plan.targets.front().port = nullptr;
  return plan;
}

/// The entry of a vector that an Entry's row or column stands for.
Size entry_of(const Space& space, GlobalIndex unknown) {
  return unknown / space.components() + unknown % space.components() * space.shared_nodes()->component_stride;
}

GlobalIndex global_id(const Space& space, GlobalIndex unknown) {
  if (!space.shared_nodes()->mesh) return entry_of(space, unknown);
  return space.numbering().global_ids[unknown / space.components()] * space.components() + unknown % space.components();
}

/// Sorting by value too makes each sum independent of the order in which its terms arrived.
void append_row(std::span<Entry> terms, SparseMatrix& matrix) {
  std::ranges::sort(terms, {}, [](const Entry& term) { return std::pair(term.column, std::bit_cast<Size>(term.value)); });
  for (const Entry& term : terms) {
    if (&term == terms.data() || term.column != matrix.columns.back()) {
      matrix.columns.push_back(term.column);
      matrix.values.push_back(0);
    }
    matrix.values.back() += term.value;
  }
  matrix.row_starts.push_back(std::ssize(matrix.columns));
}

}  // namespace

void MatrixAssembler::add(const Term& term, const StoredTangent& tangent) {
  if (tangent.pattern.numbers == 0) return;
  ElementKernel kernel(unit_plan(term, tangent.pattern));
  const KernelPlan& plan = kernel.plan();
  const Domain& domain = *term.domain;
  const Nodes &row_nodes = *rows_.shared_nodes(), &column_nodes = *columns_.shared_nodes();
  const auto row_orders = domain.node_orders(row_nodes.basis.size());
  const auto column_orders = domain.node_orders(column_nodes.basis.size());
  const auto unknown = [](const Space& space, const auto& orders, ElementPart part, Size local) {
    const Nodes& nodes = *space.shared_nodes();
    const Size count = std::ssize(orders[part.entity]);
    return Size{nodes.of_element(part.element)[orders[part.entity][local % count]]} * space.components() + local / count;
  };

  const Size height = row_nodes.per_element() * rows_.components();
  Array<double> results(rows_.runtime().device(), domain.padded_items() * height, "element matrices");
  kernel.binding(*plan.tangent_binding) = tangent.binding();
  for (Size c = 0; c < column_nodes.per_element() * columns_.components(); ++c) {
    kernel.binding(plan.sources.front().binding).stride = c;
    kernel.binding(plan.targets.front().binding).values = results.write(Side::device).data();
    sweep(kernel);
    const std::span<const double> values = results.read();
    for (Index item = 0; item < domain.padded_items(); ++item) {
      if (domain.is_padding(item)) continue;
      const ElementPart part = domain.part(item);
      const GlobalIndex column = unknown(columns_, column_orders, part, c);
      const double* value = &values[item_start(item, height, tangent.interleave)];
      for (Size r = 0; r < height; ++r, value += tangent.interleave) {
        if (*value != 0) entries_.push_back({unknown(rows_, row_orders, part, r), column, *value});
      }
    }
  }
}

void MatrixAssembler::apply_constraints(const Constraints& constraints) {
  Vector marks = rows_.vector();
  constraints.fill(marks, 1);
  const std::vector<double> all_marks = rows_.with_ghosts(marks);
  const Size components = rows_.components(), nodes = std::ssize(all_marks) / components;
  const auto is_fixed = [&](GlobalIndex unknown) { return all_marks[unknown % components * nodes + unknown / components] != 0; };
  std::erase_if(entries_, [&](const Entry& entry) { return is_fixed(entry.row) || is_fixed(entry.column); });
  for (const Index entry : constraints.fixed()) {
    const GlobalIndex unknown = entry % rows_.nodes() * components + entry / rows_.nodes();
    entries_.push_back({unknown, unknown, 1});
  }
}

void MatrixAssembler::send_ghost_rows() {
  const Communicator& ranks = rows_.runtime().communicator();
  const HaloPlan& halo = rows_.numbering().halo;
  const Size components = rows_.components();
  std::vector<Size> ends{rows_.shared_nodes()->node_limit * components};
  for (const auto& owner : halo.owners) ends.push_back(ends.back() + owner.count * components);

  std::vector<std::vector<Entry>> outgoing(ranks.size());
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.row < ends.front()) return false;
    const auto owner = std::ranges::upper_bound(ends, entry.row) - ends.begin() - 1;
    outgoing[halo.owners[owner].rank].push_back({entry.row - ends[owner], entry.column, entry.value});
    return true;
  });
  const auto incoming = ranks.all_to_all(outgoing);
  const Index* shared = halo.shared.data();
  for (const auto& [rank, count] : halo.readers) {
    for (const Entry& entry : incoming[rank]) {
      entries_.push_back({shared[entry.row / components] * components + entry.row % components, entry.column, entry.value});
    }
    shared += count;
  }
}

SparseMatrix MatrixAssembler::finish(const std::optional<Constraints>& constraints) {
  if (constraints) apply_constraints(*constraints);
  for (Entry& entry : entries_) entry.column = global_id(columns_, entry.column);
  send_ghost_rows();

  std::vector<Size> ends(rows_.size());
  for (const Entry& entry : entries_) ++ends[entry_of(rows_, entry.row)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), Size{0});
  std::vector<Entry> by_row(entries_.size());
  for (const Entry& entry : std::exchange(entries_, {})) by_row[ends[entry_of(rows_, entry.row)]++] = entry;

  SparseMatrix matrix{rows_.global_size(), columns_.global_size(), {}, {0}};
  for (Size row = 0, start = 0; row < rows_.size(); start = ends[row++]) {
    const bool has_mesh = rows_.shared_nodes()->mesh.has_value();
    matrix.row_ids.push_back(has_mesh ? global_id(rows_, row % rows_.nodes() * rows_.components() + row / rows_.nodes()) : row);
    append_row(std::span(by_row).subspan(start, ends[row] - start), matrix);
  }
  return matrix;
}

}  // namespace kiln::internal
