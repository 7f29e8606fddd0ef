// What the host and the element kernel must agree on.
#pragma once

#include "kiln/kernel/shared_layout.hpp"

namespace kiln::kernel {

/// How a kernel reaches the values at an element's nodes.
enum class Access {
  indexed,   ///< Through an index per node. Results are added, atomically on a GPU.
  by_lines,  ///< The same through a LineIndices for each line along z.
  owned,     ///< As indexed, but only the element that owns a node has its index; the others have -1 and see zero.
  direct,    ///< Each element has its own values: [item][component][node]. Results are stored.
  unit,      ///< No memory: all are zero but the one whose place in the element is `unit_entry`.
};

/// Where the lines of an element are turned from one direction into the next.
enum class Scratch {
  local,   ///< In registers: a thread does a whole element.
  shared,  ///< In shared memory: on a GPU a thread does one line. On the CPU lines are a loop.
  global,  ///< The same in device memory, for elements that shared memory cannot hold.
};

/// The symmetry of a table a[M][N] of basis functions at points.
enum class Symmetry {
  identity,
  even,  ///< a[M-1-i][N-1-j] == a[i][j]
  odd,   ///< a[M-1-i][N-1-j] == -a[i][j]
  none,
};

/// An array that a kernel reads or writes.
struct Binding {
  void* values;
  const int* nodes;  ///< Null for direct and unit access.
  long component_stride;
};

/// How a stored tangent lies in memory, for kernels that serve every pattern and precision.
struct TangentLayout {
  int numbers, interleave, is_single;
  int is_by_number;  ///< Whether a CPU is to write it as point data lies, for loops that read it.
};

/// A tangent's fingerprint is added up in this many parts, so that a GPU's threads seldom add to the same one.
inline constexpr int fingerprint_parts = 1024;

/// How a launch over all elements zeroes its result, a chunk of nodes at a time.
///
/// On a GPU the first `front` blocks each clear a chunk. The rest form groups, in each of which the first block clears
/// the next chunk and the others work on elements. On a CPU each batch of elements is a group.
struct Clearing {
  static constexpr int stage = 32;  ///< In chunks.
  /// A stage's chunks count as cleared only once the stage this many before it is complete. So the latest few stages
  /// speak for all, and yet no block has to wait for one that has only just started.
  static constexpr int window = 2;
  /// Between the counts of two stages. Reading a cache line is slow while other blocks add to it.
  static constexpr int spacing = 32;

  void* values;  ///< [component][node], or null if there is nothing to clear.
  int* cleared;  ///< The cleared chunks of each stage, from zero.
  int* next;     ///< The same for the next launch, which this one sets to zero.
  long nodes;
  int stages;  ///< Of `next`. A recorded launch has none.
  int components, chunk;
  int lead;  ///< Group g adds to no chunk after g + lead.
  int front, group_bits;
};

inline constexpr int max_bindings = 24;
/// Of ElementArguments::followers.
inline constexpr int items_in_word = 32;

/// An item is an element or a face. Arrays with an entry per item are interleaved: entry m of M lies at
/// (item / interleave * M + m) * interleave + item % interleave, so that SIMD lanes or threads read side by side.
struct ElementArguments {
  int first_item, items;
  const void* context;
  void* global_scratch;
  const void* tables;  ///< Those of a DenseField, unless they are compiled in.
  /// Where in scratch the line along y of each thread of a block starts, or -1: [round][thread].
  const int* y_lines;
  const int* followers;  ///< A bit for each item. See joins.hpp.
  Clearing clearing;
  double time, shift, step;
  Binding bindings[max_bindings];
  TangentLayout tangent;
  int unit_entry;  ///< [component][node]. See Access::unit.
};

/// Strides in scratch memory, padded against bank conflicts. A slot holds the arrays of one item. In an array,
/// columns follow each other along x, rows along y and planes along z, nested in any order.
struct ScratchStrides {
  int column, row, plane, array, slot;
};

/// The line that a thread of a block takes, among slow x fast in each slot. Neighbouring threads step along the faster
/// direction, or if swapped along the slower.
struct LinePlace {
  unsigned slot, slow, fast;

  static constexpr LinePlace of(unsigned thread, unsigned slows, unsigned fasts, bool is_swapped) {
    const unsigned slot = thread / (slows * fasts), line = thread % (slows * fasts);
    return is_swapped ? LinePlace{slot, line % slows, line / slows} : LinePlace{slot, line / fasts, line % fasts};
  }
};

/// The most items that a block of so many cells works on, if each item has `copies` cells.
constexpr int items_in_block(int cells, int copies) {
  return cells % copies == 0 ? cells / copies : (cells + copies - 2) / copies + 1;
}

/// A block's shared memory.
template <class Value>
struct ElementScratch : SharedLayout {
  SharedSlice<Value> staged;
  SharedSlice<unsigned long> arrival;  ///< Tells when the staged numbers are there.
  SharedSlice<Value> slots;

  constexpr ElementScratch(ScratchStrides strides, int cells, long staged_numbers)
      : staged(add<Value, max_alignment>(staged_numbers)),
        arrival(add<unsigned long>(staged_numbers > 0 ? 1 : 0)),
        slots(add<Value>(long{cells} * strides.slot)) {}
};

}  // namespace kiln::kernel
