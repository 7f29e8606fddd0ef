#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kiln/operator/point_data.hpp"
#include "kiln/space/space.hpp"

namespace kiln {

/// One argument or result of a general QFunction.
///
/// A value or gradient without a vector is *active*: it comes from the x, or goes to the y, of Operator::apply. With a
/// vector, the operator keeps that vector alive and sees its later changes. Results are not weighted for you.
struct Field {
  enum class Kind {
    value,
    gradient,
    data,
    weight,
    time,
    clock,   ///< Internal.
    absent,  ///< Internal.
    coordinates,
    jacobian,
    measure,
    normal,
    placement,  ///< Internal.
  };

  /// A number, or with several components a Vec.
  static Field value(const Space& space) { return {Kind::value, space}; }
  static Field value(const Space& space, const Vector& vector) { return {Kind::value, space, share(vector)}; }
  /// In the reference element: a Vec [direction], or a Mat [component][direction].
  static Field gradient(const Space& space) { return {Kind::gradient, space}; }
  static Field gradient(const Space& space, const Vector& vector) { return {Kind::gradient, space, share(vector)}; }
  /// A number or a Vec.
  static Field data(const PointData& data) { return {.kind = Kind::data, .points = data}; }

  /// Several known fields of a weak form or a quantity, each a value with its vector. They appear as at.NAME and
  /// at.grad_NAME.
  static Field several(const std::vector<std::pair<std::string, Field>>& known);

  // These can only be arguments.
  static Field coordinates() { return {Kind::coordinates}; }
  /// Of the element's map: [coordinate][reference direction].
  static Field jacobian() { return {Kind::jacobian}; }
  /// The quadrature weight in the reference element.
  static Field weight() { return {Kind::weight}; }
  /// The volume or area that the point stands for. On a revolved mesh it is that of its whole circle.
  static Field measure() { return {Kind::measure}; }
  /// The outward unit normal, on faces.
  static Field normal() { return {Kind::normal}; }
  static Field time() { return {Kind::time}; }

  bool is_nodal() const { return kind == Kind::value || kind == Kind::gradient; }
  bool is_geometric() const { return kind >= Kind::coordinates; }
  bool is_active() const { return is_nodal() && !vector && !is_frozen; }

  Kind kind;
  std::optional<Space> space;
  std::shared_ptr<Vector> vector;
  std::optional<PointData> points;

  // Internal.
  /// The space of its vector.
  const Space& vector_space() const { return whole ? *whole : *space; }
  /// Among several fields.
  std::string name = {};
  /// The space of fields in whose vectors it lies, under that name.
  std::optional<Space> whole = {};
  /// An unknown that a block of a Jacobian is not taken by.
  bool is_frozen = false;
  /// Those of `several`.
  std::vector<Field> members = {};

 private:
  static std::shared_ptr<Vector> share(const Vector& values) { return std::make_shared<Vector>(values.share()); }
};

inline Field Field::several(const std::vector<std::pair<std::string, Field>>& known) {
  Field all{Kind::absent};
  if (known.empty()) throw InputError("Field::several needs at least one field.");
  for (const auto& [name, field] : known) {
    if (!field.vector || field.space->has_fields()) {
      throw InputError("The known field '{}' must be Field::value(space, vector), on the space of one field.", name);
    }
    all.members.emplace_back(field).name = name;
  }
  return all;
}

}  // namespace kiln
