#include "kiln/linalg/sparse/block_matrix.hpp"

#include <algorithm>

#include "kiln/kernel/sparse/product.hpp"
#include "kiln/linalg/sparse/host_product.hpp"

namespace kiln::internal {
namespace {

void scan(const Runtime& runtime, Array<Size>& values) {
  const Size count = values.size(), chunks = divide_up(count, sparse::scan_chunk);
  Array<Size> before;
  if (chunks > 1) {
    before = Array<Size>(runtime.device(), chunks, "running sums");
    for_each(runtime, chunks, sparse::SumChunks{count, in(values), out(before)});
    scan(runtime, before);
  }
  for_each(runtime, chunks, sparse::ScanChunks{count, in(before), inout(values)});
}

/// The hash tables of a product's workers.
class Tables {
 public:
  Tables(const Runtime& runtime, int bits, Size most_tasks, Size bytes_of_factors) : bits_(bits) {
    // A GPU needs many workers to hide its latency.
    constexpr Size workers_per_multiprocessor = 1024, least_bytes = 4 << 20, most_bytes = 256 << 20;
    const Size most_slots =
        std::clamp(bytes_of_factors, least_bytes, most_bytes) / Size{sizeof(sparse::ColumnTable::Slot)};
    const Size wanted = runtime.device().limits().multiprocessors * workers_per_multiprocessor;
    workers_ = std::max<Size>(1, std::min({wanted, most_tasks, most_slots >> bits}));
    slots_ = Array<sparse::ColumnTable::Slot>(runtime.device(), workers_ << bits, "sparse product");
  }

  sparse::Workers workers(Size tasks) { return {std::min(workers_, tasks), tasks, out(slots_), bits_}; }

 private:
  int bits_;
  Size workers_;
  Array<sparse::ColumnTable::Slot> slots_;
};

}  // namespace

Size running_sums(const Runtime& runtime, Array<Size>& counts) {
  scan(runtime, counts);
  Size last = 0;
  runtime.device().copy(&last, in(counts) + counts.size() - 1, sizeof last);
  runtime.device().synchronize();
  return last;
}

void allocate_entries(const Runtime& runtime, BlockMatrix& matrix) {
  const Size entries = running_sums(runtime, matrix.starts);
  matrix.indices = Array<Index>(runtime.device(), entries, "sparse matrix");
  matrix.values = Array<double>(runtime.device(), entries * matrix.height * matrix.width, "sparse matrix");
}

ByColumn::ByColumn(const Runtime& runtime, const BlockMatrix& matrix)
    : starts(runtime.device(), matrix.columns + 1, "sparse matrix"),
      entries(runtime.device(), matrix.entries(), "sparse matrix") {
  Array<int> counts = zeros<int>(runtime, starts.size());
  for_each(runtime, matrix.rows, sparse::ListByColumn{matrix.read(), inout(counts)});
  for_each(runtime, counts.size(), sparse::TakeCounts{inout(counts), out(starts)});
  scan(runtime, starts);
  for_each(runtime, matrix.rows, sparse::ListByColumn{matrix.read(), inout(counts), in(starts), out(entries)});
  for_each(runtime, matrix.columns, sparse::SortRows<sparse::Entry>{in(starts), inout(entries)});
}

BlockMatrix transposed(const Runtime& runtime, const BlockMatrix& matrix, const ByColumn& by_column) {
  BlockMatrix result{matrix.columns,
                     matrix.rows,
                     matrix.width,
                     matrix.height,
                     by_column.starts.share(),
                     Array<Index>(runtime.device(), matrix.entries(), "sparse matrix"),
                     Array<double>(runtime.device(), matrix.values.size(), "sparse matrix")};
  for_each(runtime, matrix.entries(),
           sparse::TransposeEntries{matrix.read(), in(by_column.entries), out(result.indices), out(result.values)});
  return result;
}

BlockMatrix product(const Runtime& runtime, const BlockMatrix& a, const BlockMatrix& b) {
  if (!runtime.device().driver().has_own_memory) return host_product(runtime, a, b);
  const int parts = std::max(a.height, 1);
  BlockMatrix c{a.rows, b.columns, a.height, b.width, zeros<Size>(runtime, a.rows + 1)};
  for (int bits = 7;; bits += 2) {
    Tables tables(runtime, bits, a.rows * parts, a.bytes() + b.bytes());
    Array<int> crowded = zeros<int>(runtime, 1);
    const sparse::Workers counting = tables.workers(c.rows);
    for_each(runtime, counting.count,
             sparse::CountProduct{a.read(), b.read(), counting, inout(c.starts), inout(crowded)});
    if (crowded.read()[0] != 0) continue;

    allocate_entries(runtime, c);
    c.values.zero();
    Index* columns = out(c.indices);
    const sparse::Workers filling = tables.workers(c.rows * parts);
    for_each(runtime, filling.count, sparse::FillProduct{a.read(), b.read(), filling, parts, c.modify(), columns});
    return c;
  }
}

}  // namespace kiln::internal
