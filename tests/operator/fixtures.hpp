#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "kiln/mesh/box.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/operator/operator.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {

/// The unit box, bent so that no entry of the Jacobian is zero or constant.
inline Mesh bent_box(const Communicator& ranks, const std::vector<Size>& elements, int geometry_degree,
                     bool simplices = false) {
  const std::size_t dimension = elements.size();
  return moved(box_mesh(ranks, {.elements = elements, .simplices = simplices}), geometry_degree,
               [&](std::span<double> points) {
                 for (std::size_t start = 0; start < points.size(); start += dimension) {
                   double phase = 0;
                   for (std::size_t d = 0; d < dimension; ++d) phase += static_cast<double>(1 + d) * points[start + d];
                   for (std::size_t d = 0; d < dimension; ++d)
                     points[start + d] += 0.04 * std::sin(phase + static_cast<double>(d));
                 }
               });
}

inline GlobalIndex unknown_id(const Space& space, Size entry) {
  return space.node_ids()[entry % space.nodes()] * space.components() + entry / space.nodes();
}

/// A vector from a function of its unknowns' global ids, so that it is the same on any partition.
inline Vector vector_of(const Space& space, const std::function<double(GlobalIndex)>& value) {
  Vector result(space.runtime(), space.size());
  const std::span<double> entries = result.write();
  for (Size i = 0; i < space.size(); ++i) entries[i] = value(unknown_id(space, i));
  return result;
}

/// Values in [-1, 1] with no pattern.
inline Vector scrambled(const Space& space, int seed = 0) {
  return vector_of(space, [&](GlobalIndex id) { return std::sin(static_cast<double>((id + 3) * (id + 7 + seed))); });
}

/// The whole vector on every rank, by global id.
inline std::vector<double> gathered(const Space& space, const Vector& values) {
  std::vector<double> all(space.global_size());
  for (Size i = 0; i < space.size(); ++i) all[unknown_id(space, i)] = values.read()[i];
  space.runtime().communicator().reduce(std::span(all), MPI_SUM);
  return all;
}

template <class Applied>
Vector applied(const Applied& map, const Vector& x) {
  Vector y = like(x);
  map.apply(x, y);
  return y;
}

/// The largest difference, relative to the largest expected entry.
inline ::testing::AssertionResult near(std::span<const double> found, std::span<const double> expected,
                                       double tolerance = 1e-12) {
  if (found.size() != expected.size()) return ::testing::AssertionFailure() << "the sizes differ";
  double largest = 0;
  for (const double value : expected) largest = std::max(largest, std::abs(value));
  if (largest == 0) return ::testing::AssertionFailure() << "nothing but zeros is expected";
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) <= tolerance * largest)) {
      return ::testing::AssertionFailure() << "entry " << i << " is " << found[i] << ", not " << expected[i];
    }
  }
  return ::testing::AssertionSuccess();
}

inline ::testing::AssertionResult near(const Space& space, const Vector& found, const Vector& expected,
                                       double tolerance = 1e-12) {
  return near(gathered(space, found), gathered(space, expected), tolerance);
}

/// A struct with these members.
inline QFunction qfunction(const Runtime& runtime, const std::string& members) {
  return QFunction::from_source(runtime, "struct Test {\n" + members + "\n};", "Test");
}

/// A function of `at` that returns this expression.
inline QFunction returning(const Runtime& runtime, const std::string& expression, const std::string& members = "") {
  return qfunction(runtime, members + "auto operator()(const auto& at) const { return " + expression + "; }");
}

}  // namespace kiln::testing
