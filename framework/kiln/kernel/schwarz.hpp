// The local solves of the Schwarz smoother, by fast diagonalisation: y += factor W S Λ⁻¹ Sᵀ W x on each element, where
// S is the same table of 1D modes in every direction and Λ = mass + the sum over directions of stiffness * eigenvalue.
//
// The source defines KILN_DIMENSION, KILN_NODES per direction, KILN_LANES, KILN_SLOTS (batches of lanes in a block),
// KILN_MODES [node][mode], KILN_EIGENVALUES, and KILN_BY_LINES if the indices are LineIndices.
#pragma once

#include "kiln/kernel/entry.hpp"
#include "kiln/kernel/line_indices.hpp"
#include "kiln/kernel/schwarz_arguments.hpp"
#include "kiln/pointwise/pack.hpp"

namespace kiln::kernel::schwarz {

constexpr int dimension = KILN_DIMENSION, n = KILN_NODES, lanes = KILN_LANES, slots = KILN_SLOTS;
constexpr int lines = dimension == 3 ? n * n : n, nodes = lines * n, pitch = padded(n);
using Real = Pack<float, lanes>;

KILN_INLINE float eigenvalue(int mode) {
  static constexpr float eigenvalues[] = {KILN_EIGENVALUES};
  return eigenvalues[mode];
}

/// A GPU's exact division takes ten times the instructions, and a smoother does not need its last bit.
KILN_INLINE Real quotient(Real a, Real b) {
#if KILN_GPU
  float result;
  asm("div.approx.f32 %0, %1, %2;" : "=f"(result) : "f"(a.native), "f"(b.native));
  return result;
#else
  return a / b;
#endif
}

struct Line {
  Real values[n];

  template <class Entry>
  KILN_INLINE static Line of(const Entry& entry) {
    Line line;
    KILN_UNROLL for (int i = 0; i < n; ++i) line.values[i] = entry(i);
    return line;
  }

  template <bool to_modes>
  KILN_INLINE Line transformed() const {
    constexpr float modes[] = {KILN_MODES};
    Line result;
    KILN_UNROLL for (int i = 0; i < n; ++i) {
      result.values[i] = modes[to_modes ? i : i * n] * values[0];
      KILN_UNROLL for (int j = 1; j < n; ++j) result.values[i] += modes[to_modes ? j * n + i : i * n + j] * values[j];
    }
    return result;
  }
};

/// A line of scratch memory.
struct Track {
  Real* first;
  int stride;

  KILN_INLINE Line read() const {
    return Line::of([&](int i) { return first[i * stride]; });
  }
  KILN_INLINE void write(const Line& line) const {
    KILN_UNROLL for (int i = 0; i < n; ++i) first[i * stride] = line.values[i];
  }
};

/// One line of one component of a batch of elements.
struct Work {
  const Arguments& arguments;
  long batch;
  int component, line;
  Real* scratch;

  KILN_INLINE Track along_x() const { return {scratch + line * pitch, 1}; }
  KILN_INLINE Track along_middle() const { return {scratch + line / n * n * pitch + line % n, pitch}; }
  KILN_INLINE Track along_last() const { return {scratch + line / n * pitch + line % n, lines / n * pitch}; }

  template <class T>
  KILN_INLINE T* entries(T* array, int count) const {
    return array + (batch * arguments.components + component) * count * lanes;
  }
  KILN_INLINE static Real load(const float* from) {
    return Real::by_lane([&](int lane) { return from[lane]; });
  }
  KILN_INLINE Real weight(int k) const { return load(entries(arguments.weights, nodes) + (k * lines + line) * lanes); }
  /// A function of (k, lane).
  KILN_INLINE auto indices() const {
    if constexpr (KILN_BY_LINES) {
      const LineIndices all = reinterpret_cast<const LineIndices*>(arguments.indices)[batch * lines + line];
      return [all](int k, int) { return all.at(k, n); };
    } else {
      const int* first = arguments.indices + (batch * nodes + line) * lanes;
      return [first](int k, int lane) { return first[k * lines * lanes + lane]; };
    }
  }

  KILN_INLINE void gather() const {
    const float* x = arguments.x + component * arguments.stride;
    const auto index = indices();
    const Line values =
        Line::of([&](int k) { return weight(k) * Real::by_lane([&](int lane) { return x[index(k, lane)]; }); });
    along_last().write(values.transformed<true>());
  }

  KILN_INLINE void solve() const {
    const float* model = entries(arguments.models, 1 + dimension);
    Real rest = load(model) + load(model + 2 * lanes) * eigenvalue(line % n);
    if constexpr (dimension == 3) rest += load(model + 3 * lanes) * eigenvalue(line / n);
    const Real stiffness = load(model + lanes);
    const Line modes = along_x().read().transformed<true>();
    along_x().write(Line::of([&](int i) {
                      return quotient(arguments.factor * modes.values[i], rest + stiffness * eigenvalue(i));
                    }).transformed<false>());
  }

  KILN_INLINE void scatter() const {
    const Line values = along_last().read().transformed<false>();
    const Line weighted = Line::of([&](int k) { return weight(k) * values.values[k]; });
    KILN_NO_UNROLL for (int lane = 0; lane < lanes; ++lane) {
      if (arguments.results) {
        float* results = entries(arguments.results, nodes) + line * lanes + lane;
        KILN_UNROLL for (int k = 0; k < n; ++k) results[k * lines * lanes] = weighted.values[k].lane(lane);
      } else {
        const auto index = indices();
        int places[n];
        KILN_UNROLL for (int k = 0; k < n; ++k) places[k] = index(k, lane);
        float* y = arguments.y + component * arguments.stride;
        KILN_UNROLL for (int k = 0; k < n; ++k) add(y + places[k], weighted.values[k].lane(lane));
      }
    }
  }

  KILN_INLINE static void add(float* to, float value) {
#if KILN_GPU
    atomicAdd(to, value);
#else
    *to += value;
#endif
  }
};

template <class Stage>
KILN_INLINE void for_lines(const Arguments& arguments, const Stage& stage) {
  // A GPU goes against the operator's order, so that each starts on what the other has left in the cache.
  const int block = KILN_GPU ? block_count() - 1 - block_index() : block_index();
  const int first = block / arguments.components * slots, component = block % arguments.components;
  Real* scratch = reinterpret_cast<Real*>(shared_memory());
  KILN_NO_UNROLL
  for (const int number : block_points(slots * lines)) {
    const int slot = number / lines;
    if (first + slot >= arguments.batches) break;
    stage(Work{arguments, arguments.first_batch + first + slot, component, number % lines,
               scratch + slot * lines * pitch});
  }
  barrier();
}

KILN_BOUNDED_KERNEL(slots* lines, 1)
void apply(Arguments arguments) {
  for_lines(arguments, [](const Work& work) { work.gather(); });
  if constexpr (dimension == 3) {
    for_lines(arguments,
              [](const Work& work) { work.along_middle().write(work.along_middle().read().transformed<true>()); });
  }
  for_lines(arguments, [](const Work& work) { work.solve(); });
  if constexpr (dimension == 3) {
    for_lines(arguments,
              [](const Work& work) { work.along_middle().write(work.along_middle().read().transformed<false>()); });
  }
  for_lines(arguments, [](const Work& work) { work.scatter(); });
}

}  // namespace kiln::kernel::schwarz
