#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <initializer_list>
#include <numbers>
#include <string>
#include <utility>

#include "kiln/mesh/box.hpp"
#include "kiln/solvers/solver.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {

inline constexpr double two_pi = 2 * std::numbers::pi;

using Fields = std::initializer_list<std::pair<const char*, double>>;

inline QFunction form(const Runtime& runtime, const std::string& name, Fields fields) {
  QFunction result = QFunction::from_file(runtime, KILN_SOURCE_DIR "/tests/solvers/forms.hpp", "forms::" + name);
  for (const auto& [field, value] : fields) result.set(field, value);
  return result;
}

/// One of forms.hpp on a box, with nothing fixed and a zero first guess.
struct Problem {
  Problem(const Runtime& runtime, const Box& box, const std::string& name, Fields fields, SpaceOptions options = {4})
      : space(runtime, box_mesh(runtime.communicator(), box), options),
        function(form(runtime, name, fields)),
        f(space, function),
        constraints(space),
        u(space.vector()) {}

  double residual() const {
    Vector r = like(u);
    f.apply(u, r);
    constraints.fill(r);
    return norm(r);
  }

  /// Also checks the true residual, if the first guess has one.
  solvers::Result solve(const solvers::Options& options) {
    Vector guess = like(u);
    copy(u, guess);
    constraints.impose(u);
    const double first = residual();
    copy(guess, u);
    solvers::Solver solver(f, constraints, options);
    const solvers::Result result = solver.solve(u);
    method = solver.method();
    if (std::isfinite(first)) {
      EXPECT_LE(residual(), options.tolerance * first) << method;
    }
    return result;
  }

  /// Sets the values to a function of x.
  void set(Vector& values, const std::function<double(double)>& function_of_x) const {
    const std::vector<double> coordinates = space.coordinates();
    std::transform(coordinates.begin(), coordinates.begin() + space.nodes(), values.write().begin(), function_of_x);
  }

  /// The root mean square of values - exact(x).
  double error(const Vector& values, const std::function<double(double)>& exact) const {
    Vector difference = like(values);
    set(difference, exact);
    axpby(-1, values, 1, difference);
    return norm(difference) / std::sqrt(space.global_size());
  }

  Space space;
  QFunction function;
  Operator f;
  Constraints constraints;
  Vector u;
  std::string method;
};

}  // namespace kiln::testing
