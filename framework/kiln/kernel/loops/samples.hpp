// Sums and extremes of a quantity at quadrature points.
#pragma once

namespace kiln::kernel {

/// Point data of two numbers, a value and its weight. Sample i is [batch of items][point][item in the batch].
struct Samples {
  const double* numbers;
  long points;
  int interleave;
  int padding_start, padding_end, items;  ///< Items in the padding, or past the last, do not count.

  bool counts(long i) const {
    const long item = i / (points * interleave) * interleave + i % interleave;
    return item < padding_start || (item >= padding_end && item < items);
  }
  double value(long i) const { return numbers[i + i / (points * interleave) * (points * interleave)]; }
  double weight(long i) const { return numbers[i + (i / (points * interleave) + 1) * (points * interleave)]; }
};

/// The integrals of the value and of its square.
struct IntegrateSamples {
  static constexpr int sums = 2;
  Samples samples;

  void operator()(long i, double* terms) const {
    terms[0] = terms[1] = 0;
    if (!samples.counts(i)) return;
    terms[0] = samples.value(i) * samples.weight(i);
    terms[1] = samples.value(i) * terms[0];
  }
};

/// Raises largest[part] to the largest of sign * value in every `parts`th sample. A NaN stays.
struct LargestSample {
  Samples samples;
  long count, parts;
  double sign;
  double* largest;

  void operator()(long part) const {
    double found = largest[part];
    for (long i = part; i < count; i += parts) {
      if (!samples.counts(i)) continue;
      const double value = sign * samples.value(i);
      if (value > found || value != value) found = value;  // NOLINT(misc-redundant-expression)
    }
    largest[part] = found;
  }
};

/// Divides each component by its node's count, where that is not zero.
struct DivideByCount {
  const double* counts;
  long nodes;
  double* values;

  void operator()(long i) const {
    if (counts[i % nodes] > 0) values[i] /= counts[i % nodes];
  }
};

}  // namespace kiln::kernel
