#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/driver/job.hpp"
#include "kiln/io/results.hpp"
#include "kiln/space/carried.hpp"

namespace kiln {

/// The deck's `average` block: means over time at each node, by the trapezoidal rule, of all fields of a state and of
/// expressions in them. Without that block there are none. Everything here is collective.
class Averages {
 public:
  /// The space has named fields of one degree, and the scope has their names.
  Averages(const Job& job, const Scope& scope, const Space& space, const Vector& state);

  /// The scope with mean_NAME for each of the fields' names and each expression, and the fields that these read.
  const Scope& scope() const { return scope_; }
  std::optional<Field> known() const;

  /// Call it before the first step of any run. It starts anew those means that a checkpoint has not kept.
  void start(double time);
  /// Call these round each step, while the state is that of its start and that of its end.
  void before_step(double from, double to);
  void after_step(double from, double to);

  void add_to(std::vector<ResultField>& fields) const;
  Carried carried() const;

 private:
  struct Mean {
    std::string name;
    Space space;
    std::function<Vector(double time)> sample;
    /// A hash of what is averaged, and from when.
    double identity;
    Vector values = space.vector(name);
    /// The length of time in the mean so far, and the identity that it was taken with.
    std::shared_ptr<std::vector<double>> record = std::make_shared<std::vector<double>>(2);
  };

  void add(const std::string& name, const std::string& meaning, const Space& space,
           std::function<Vector(double time)> sample);
  void include(double time, double weight);

  Log log_;
  Scope scope_;
  double from_ = 0;
  std::vector<Mean> means_;
};

}  // namespace kiln
