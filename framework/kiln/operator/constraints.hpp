#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kiln/operator/parameter.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

/// Unknowns with fixed values: a shared handle. Where groups meet, the later value holds. Fix them all before making a
/// Jacobian with them.
class Constraints {
 public:
  static constexpr int all_components = -1;

  /// For a vector on a rotating link this is collective, and holds the components that an axis leaves no freedom.
  explicit Constraints(const Space& space);

  /// For a space of fields: those of one field, through which its values are fixed.
  Constraints of(const std::string& field) const;

  /// Fixes the nodes of a group of any dimension; "all" is every outer face. Collective.
  Constraints& fix(const std::string& group, double value, int component = all_components);
  /// The QFunction reads at.x and at.t, and returns a number, or a Vec for all components. Collective.
  Constraints& fix(const std::string& group, const QFunction& value, int component = all_components);

  /// Puts the fixed values into u, on the device. Collective.
  void impose(Vector& u, double time = 0) const;
  /// Sets the fixed entries to one number.
  template <class T>
  void fill(BasicVector<T>& values, double value = 0) const;

  /// The derivative of the fixed values, which is zero at free unknowns. Collective.
  Vector derivative(const Parameter& parameter, double time = 0) const;
  bool depends_on(const Parameter& parameter) const;

  /// The same groups and values on another degree. Collective.
  Constraints on(const Space& other) const;

  const Space& space() const;
  /// This rank's fixed entries of a vector, ascending.
  std::span<const Index> fixed() const;
  /// The number of fixed unknowns on all ranks.
  GlobalIndex global_count() const;
  /// Internal: the groups on which a component is fixed.
  std::vector<std::string> groups(int component) const;

 private:
  /// Into the field that starts at `values`, on the device.
  void impose_at(double* values, double time) const;

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace kiln
