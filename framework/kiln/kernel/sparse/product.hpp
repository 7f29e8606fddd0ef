// The product of two sparse matrices, row by row, with a hash table to find each column's place.
#pragma once

#include "kiln/kernel/sparse/rows.hpp"

namespace kiln::kernel::sparse {

/// Numbers the distinct columns of a row in the order in which they appear.
class ColumnTable {
 public:
  struct alignas(8) Slot {
    int column;
    /// It counts on from row to row, so a slot with a number below the row's first is free, and none is cleared.
    int number;
  };

  ColumnTable(Slot* slots, int bits) : slots_(slots), bits_(bits) {}

  void start_row() {
    constexpr int restart_at = 1 << 30;
    if (next_ >= restart_at || next_ == 0) {
      for (int s = 0; s < 1 << bits_; ++s) slots_[s] = {};
      next_ = 1;
    }
    first_ = next_;
  }

  int size() const { return next_ - first_; }
  /// Searches grow long in a fuller table, and endless in a full one.
  bool is_crowded() const { return size() > (5 << bits_) / 8; }

  int place_of(int column) {
    for (unsigned s = static_cast<unsigned>(column) * 0x9e3779b1U >> (32 - bits_);; s = (s + 1) & ((1U << bits_) - 1)) {
      const Slot slot = slots_[s];
      if (slot.number < first_) {
        slots_[s] = {column, next_};
        return next_++ - first_;
      }
      if (slot.column == column) return slot.number - first_;
    }
  }

 private:
  Slot* slots_;
  int bits_, first_ = 0, next_ = 0;
};

/// Each iteration is a worker with a table of its own, which takes every `count`-th task.
struct Workers {
  long count, tasks;
  ColumnTable::Slot* slots;
  int bits;

  ColumnTable table(long worker) const { return {slots + (worker << bits), bits}; }
};

/// The length of each row of a b. If the tables are too small, it sets `crowded` and gives up.
struct CountProduct {
  Rows a, b;
  Workers workers;
  long* lengths;
  int* crowded;

  void operator()(long worker) const {
    ColumnTable table = workers.table(worker);
    for (long row = worker; row < workers.tasks; row += workers.count) {
      table.start_row();
      for (long k = a.starts[row]; k < a.starts[row + 1]; ++k) {
        for (long l = b.starts[a.columns[k]], end = b.starts[a.columns[k] + 1]; l < end; ++l) {
          table.place_of(b.columns[l]);
          if (!table.is_crowded()) continue;
          *crowded = 1;
          return;
        }
      }
      lengths[row] = table.size();
    }
  }
};

/// Sets the columns of c = a b, and adds to its values. A row has a task for each line of its blocks, or one if they
/// have none.
struct FillProduct {
  static constexpr int rigid_modes = 6;
  Rows a, b;
  Workers workers;
  int parts;
  BlockRows<double> c;
  int* columns;

  void operator()(long worker) const {
    if (a.height * a.width * b.width == 1) {
      return fill(worker, [&](int, long k, long l, long entry) { c.values[entry] += a.values[k] * b.values[l]; });
    }
    fill(worker, [&](int part, long k, long l, long entry) {
      if (a.height == 0) return;
      const double *line = a.line(k, part), *block = b.block(l);
      double* to = c.line(entry, part);
      if (b.width == rigid_modes && a.width % 3 == 0) return add_line_of_modes(line, block, to);
      add_line(line, block, to);
    });
  }

  /// Calls add(part, entry of a, entry of b, entry of c) for each term of the worker's rows.
  template <class Add>
  void fill(long worker, const Add& add) const {
    ColumnTable table = workers.table(worker);
    for (long task = worker; task < workers.tasks; task += workers.count) {
      const long row = task / parts, first = c.starts[row];
      const int part = static_cast<int>(task % parts);
      table.start_row();
      for (long k = a.starts[row], last = a.starts[row + 1]; k < last; ++k) {
        for (long l = b.starts[a.columns[k]], end = b.starts[a.columns[k] + 1]; l < end; ++l) {
          const int column = b.columns[l], known = table.size(), place = table.place_of(column);
          if (place == known && part == 0) columns[first + place] = column;
          add(part, k, l, first + place);
        }
      }
    }
  }

  /// With lengths that are known, all the numbers are loaded at once, and not one after the other.
  void add_line_of_modes(const double* line, const double* block, double* to) const {
    double sums[rigid_modes];
    for (int column = 0; column < rigid_modes; ++column) sums[column] = to[column];
    for (int first = 0; first < a.width; first += 3) {
      for (int n = first; n < first + 3; ++n) {
        for (int column = 0; column < rigid_modes; ++column) sums[column] += line[n] * block[n * rigid_modes + column];
      }
    }
    for (int column = 0; column < rigid_modes; ++column) to[column] = sums[column];
  }

  void add_line(const double* line, const double* block, double* to) const {
    for (int column = 0; column < b.width; ++column) {
      double sum = to[column];
      for (int n = 0; n < a.width; ++n) sum += line[n] * block[n * b.width + column];
      to[column] = sum;
    }
  }
};

}  // namespace kiln::kernel::sparse
