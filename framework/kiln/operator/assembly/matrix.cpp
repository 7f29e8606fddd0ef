#include <algorithm>
#include <numeric>
#include <tuple>

#include "kiln/core/threads.hpp"
#include "kiln/operator/assembly/assembly.hpp"

namespace kiln::internal {
namespace {

/// The rows of one node of one item.
struct Strip {
  Index part, item, node;
};

/// The strips of each own node, in an order that does not depend on the partition.
class Strips {
 public:
  Strips(std::span<const ElementMatrices> parts, Index nodes) : starts_(nodes + 1) {
    const auto visit_all = [&](const auto& visit) {
      for (Index part = 0; part < std::ssize(parts); ++part) {
        const Index* row = parts[part].rows.data();
        for (Index item = 0; item < parts[part].items(); ++item) {
          for (Index node = 0; node < parts[part].row_nodes; ++node, ++row) {
            if (*row >= 0 && *row < nodes) visit(*row, Strip{part, item, node});
          }
        }
      }
    };
    visit_all([&](Index row, Strip) { ++starts_[row]; });
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    strips_.resize(starts_.back());
    visit_all([&](Index row, Strip strip) { strips_[--starts_[row]] = strip; });
    // Strips with the same key come from one rank, which lists them by term.
    const auto order = [&](const Strip& s) { return std::tuple(parts[s.part].keys[s.item], s.part, s.item, s.node); };
    parallel_for("matrix strips", nodes, [&](Size node) { std::ranges::sort(of(node), {}, order); });
  }

  std::span<Strip> of(Size node) { return {strips_.data() + starts_[node], strips_.data() + starts_[node + 1]}; }

 private:
  std::vector<Size> starts_;
  std::vector<Strip> strips_;
};

/// Sums strips into rows of the matrix.
class RowBuilder {
 public:
  RowBuilder(std::span<const ElementMatrices> parts, const MatrixSide& columns)
      : parts_(parts), columns_(columns), slots_(columns.ids.size(), no_slot) {}

  /// Leaves zeros out.
  void append(std::span<const Strip> strips, int component, SparseMatrix& matrix) {
    find_neighbours(strips);
    sums_.assign(ids_.size() * columns_.block, 0);
    for (const Strip& strip : strips) add(strip, component);
    const double* sum = sums_.data();
    for (const GlobalIndex id : ids_) {
      for (int c = 0; c < columns_.block; ++c, ++sum) {
        if (*sum == 0) continue;
        matrix.columns.push_back(id * columns_.block + c);
        matrix.values.push_back(*sum);
      }
    }
  }

 private:
  static constexpr Index no_slot = -1;

  std::span<const Index> column_nodes(const Strip& strip) const {
    const ElementMatrices& part = parts_[strip.part];
    return std::span(part.columns).subspan(strip.item * part.column_nodes, part.column_nodes);
  }

  void find_neighbours(std::span<const Strip> strips) {
    for (const Neighbour& last : neighbours_) slots_[last.node] = no_slot;
    neighbours_.clear();
    for (const Strip& strip : strips) {
      for (const Index node : column_nodes(strip)) {
        if (std::exchange(slots_[node], 0) == no_slot) neighbours_.push_back({columns_.ids[node], node});
      }
    }
    std::ranges::sort(neighbours_, {}, &Neighbour::id);
    ids_.clear();
    for (const auto [id, node] : neighbours_) {
      if (ids_.empty() || id != ids_.back()) ids_.push_back(id);
      slots_[node] = static_cast<Index>(ids_.size() - 1) * columns_.block;
    }
  }

  void add(const Strip& strip, int component) {
    const ElementMatrices& part = parts_[strip.part];
    const Size stride = part.column_stride();
    Size place = part.start(strip.item, strip.node, component);
    for (int c = 0; c < columns_.block; ++c) {
      for (const Index node : column_nodes(strip)) {
        sums_[slots_[node] + c] += part.values[place];
        place += stride;
      }
    }
  }

  struct Neighbour {
    GlobalIndex id;
    Index node;
  };

  std::span<const ElementMatrices> parts_;
  const MatrixSide& columns_;
  // Of the present row.
  std::vector<Neighbour> neighbours_;
  std::vector<GlobalIndex> ids_;  ///< The distinct ones, ascending.
  std::vector<double> sums_;      ///< [id][component]
  std::vector<Index> slots_;      ///< [column node], into sums_.
};

std::vector<double> marks_of(const std::optional<Constraints>& constraints) {
  if (!constraints) return {};
  const Space& space = constraints->space();
  Vector marks = space.vector();
  constraints->fill(marks, 1);
  return space.with_components(space.components()).with_ghosts(marks);
}

}  // namespace

MatrixAssembler::MatrixAssembler(const Space& rows, const Space& columns, const std::optional<Constraints>& fixed_rows,
                                 const std::optional<Constraints>& fixed_columns, bool has_diagonal)
    : rows_(rows),
      columns_(columns),
      fixed_rows_(marks_of(fixed_rows)),
      fixed_columns_(has_diagonal ? fixed_rows_ : marks_of(fixed_columns)),
      has_diagonal_(has_diagonal) {}

void MatrixAssembler::add(const Term& term, const StoredTangent& tangent) {
  if (tangent.pattern.numbers == 0) return;
  parts_.push_back(element_matrices(term, tangent, rows_, columns_, fixed_columns_));
  std::ranges::move(exchange_ghost_rows(parts_.back(), rows_, columns_), std::back_inserter(parts_));
}

SparseMatrix MatrixAssembler::finish() const {
  SparseMatrix matrix{rows_.space.global_size(), columns_.space.global_size(), {}, {0}};
  // This is too much, but pages that stay untouched cost nothing, and growing would copy.
  Size most = rows_.space.size();
  for (const ElementMatrices& part : parts_) most += std::ssize(part.values);
  matrix.columns.reserve(most);
  matrix.values.reserve(most);

  Strips strips(parts_, rows_.owned);
  RowBuilder builder(parts_, columns_);
  for (int c = 0; c < rows_.block; ++c) {
    for (Index node = 0; node < rows_.owned; ++node) {
      matrix.row_ids.push_back(rows_.ids[node] * rows_.block + c);
      if (fixed_rows_.empty() || fixed_rows_[c * rows_.ids.size() + node] == 0) {
        builder.append(strips.of(node), c, matrix);
      } else if (has_diagonal_) {
        matrix.columns.push_back(matrix.row_ids.back());
        matrix.values.push_back(1);
      }
      matrix.row_starts.push_back(std::ssize(matrix.columns));
    }
  }
  return matrix;
}

SparseMatrix joined_blocks(const std::vector<std::vector<SparseMatrix>>& blocks) {
  SparseMatrix matrix{.row_starts = {0}};
  for (const std::vector<SparseMatrix>& across : blocks) {
    for (std::size_t row = 0; row < across.front().row_ids.size(); ++row) {
      matrix.row_ids.push_back(matrix.global_rows + across.front().row_ids[row]);
      GlobalIndex first_column = 0;
      for (const SparseMatrix& block : across) {
        for (Size entry = block.row_starts[row]; entry < block.row_starts[row + 1]; ++entry) {
          matrix.columns.push_back(first_column + block.columns[entry]);
          matrix.values.push_back(block.values[entry]);
        }
        first_column += block.global_columns;
      }
      matrix.row_starts.push_back(std::ssize(matrix.columns));
    }
    matrix.global_columns = matrix.global_rows += across.front().global_rows;
  }
  return matrix;
}

}  // namespace kiln::internal
