// How loops read and write sparse matrices of dense blocks. The host's side is linalg/sparse/block_matrix.hpp.
#pragma once

#include "kiln/pointwise/math.hpp"

#if KILN_GPU
#include "kiln/kernel/entry.hpp"
#endif

namespace kiln::kernel::sparse {

/// Adds 1, and returns the count before. On a CPU a loop's iterations run in turn.
inline int count_one(int* count) {
#if KILN_GPU
  return atomicAdd(count, 1);
#else
  return (*count)++;
#endif
}

/// Spreads neighbouring numbers over all 32 bits. It stands in for random numbers, which would differ between runs.
inline unsigned scrambled(long number) {
  auto bits = static_cast<unsigned long>(number);
  for (int round = 0; round < 2; ++round) {
    bits = (bits + 1) * 0x9e3779b97f4a7c15UL;
    bits ^= bits >> 32;
  }
  return static_cast<unsigned>(bits);
}

/// What stands for a node where it must not matter how the matrix is shared among ranks.
struct Ids {
  const long* listed;  ///< Null if they are the nodes' numbers.

  long operator[](long node) const { return listed == nullptr ? node : listed[node]; }
};

/// Compressed rows of blocks, each [height][width]. T is `double` or `const double`.
template <class T>
struct BlockRows {
  const long* starts;
  const int* columns;
  T* values;
  int height, width;

  T* block(long entry) const { return values + entry * height * width; }
  /// One row of numbers in a block.
  T* line(long entry, int row) const { return values + (entry * height + row) * width; }

  /// The entry of a row in some column, or -1.
  long find(long row, long column) const {
    for (long k = starts[row]; k < starts[row + 1]; ++k) {
      if (columns[k] == column) return k;
    }
    return -1;
  }
};
using Rows = BlockRows<const double>;

/// Takes the entries of one row. While they are only counted, it has no memory.
struct RowWriter {
  int* columns;
  double* values;
  long next;

  void add(long column, double value) { add(column, &value, 1); }
  void add(long column, const double* block, int size) {
    if (columns != nullptr) {
      columns[next] = static_cast<int>(column);
      for (int n = 0; n < size; ++n) values[next * size + n] = block[n];
    }
    ++next;
  }
};

/// Makes a matrix from a rule, `void operator()(long row, RowWriter&) const`. It runs twice: to leave each row's length
/// in `starts`, and with columns and values to fill them.
template <class Rule>
struct WriteRows {
  Rule rule;
  long* starts;
  int* columns;
  double* values;

  void operator()(long row) const {
    RowWriter writer{columns, values, columns == nullptr ? 0 : starts[row]};
    rule(row, writer);
    if (columns == nullptr) starts[row] = writer.next;
  }
};

/// A running sum goes up and down a tree whose nodes have this many children.
constexpr long scan_chunk = 32;

struct SumChunks {
  long count;
  const long* values;
  long* sums;

  void operator()(long chunk) const {
    long sum = 0;
    for (long i = chunk * scan_chunk; i < count && i < (chunk + 1) * scan_chunk; ++i) sum += values[i];
    sums[chunk] = sum;
  }
};

/// Replaces each value by the sum of those before it. `before` has that sum for each chunk, unless there is only one.
struct ScanChunks {
  long count;
  const long* before;
  long* values;

  void operator()(long chunk) const {
    long sum = before == nullptr ? 0 : before[chunk];
    for (long i = chunk * scan_chunk; i < count && i < (chunk + 1) * scan_chunk; ++i) {
      const long value = values[i];
      values[i] = sum;
      sum += value;
    }
  }
};

/// From the running sums of marks to each marked node's number among them, and -1 for the rest.
struct NumberMarked {
  const long* marks_before;
  int* numbers;

  void operator()(long node) const {
    numbers[node] = marks_before[node + 1] > marks_before[node] ? static_cast<int>(marks_before[node]) : -1;
  }
};

/// Shell's sort, which needs no memory and is quick on short rows.
template <class T>
struct SortRows {
  const long* starts;
  T* keys;

  void operator()(long row) const {
    T* first = keys + starts[row];
    const long length = starts[row + 1] - starts[row];
    long gap = 1;
    while (gap < length / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
      for (long i = gap; i < length; ++i) {
        const T key = first[i];
        long j = i;
        for (; j >= gap && key < first[j - gap]; j -= gap) first[j] = first[j - gap];
        first[j] = key;
      }
    }
  }
};

}  // namespace kiln::kernel::sparse
