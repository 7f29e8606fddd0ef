#pragma once

#include <string>
#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln {

/// Writes expressions as the member functions of a struct named Formulas, each taking the `at` of a weak form.
///
/// Their numbers are not in the text, but in the struct's one field. So expressions of the same shape share their
/// kernels. No character of the expressions' own text reaches the source.
class Formulas {
 public:
  /// Whether the weak form that they go into is linear, apart from what they do themselves.
  explicit Formulas(bool is_linear = true) : is_linear_(is_linear) {}

  /// A function that multiplies the unknown, such as a conductivity.
  Formulas& factor(const std::string& name, const Expression& expression);
  /// A function that stands alone, such as a source. With several components it returns a Vec.
  Formulas& term(const std::string& name, const std::vector<Expression>& components);
  /// A `static constexpr bool` member.
  Formulas& promise(const std::string& name, bool value);

  std::string source() const;
  /// The values of the field `numbers`.
  std::vector<double> numbers() const;

  /// The QFunction of a type in kiln::qfunctions, such as "Value<Formulas>". Collective.
  QFunction qfunction(const Runtime& runtime, const std::string& header, const std::string& type) const {
    const std::string text = "#include \"" + header + "\"\n" + source();
    return QFunction::from_source(runtime, text, "kiln::qfunctions::" + type).set("numbers", numbers());
  }
  /// The same, promising is_linear and varies_in_time as the factors and terms bear out.
  QFunction weak_form(const Runtime& runtime, const std::string& header, const std::string& type) const {
    Formulas form = *this;
    return form.promise("is_linear", is_linear_)
        .promise("varies_in_time", varies_in_time_)
        .qfunction(runtime, header, type);
  }

 private:
  void add(const std::string& name, const std::vector<Expression>& components);
  std::string write(const Expression& expression);
  std::string name_value(const std::string& code);

  std::string members_;
  std::vector<double> numbers_;
  int values_ = 0;
  bool is_linear_, varies_in_time_ = false;  // Both speak of the Jacobian.
};

namespace internal {

/// Formulas do not know their place in the deck, which whoever catches this can add.
class TooManyNumbers : public InputError {
 public:
  using InputError::InputError;
};

/// Expressions as a QFunction that returns their values. Collective.
inline QFunction value_qfunction(const Runtime& runtime, const std::vector<Expression>& components) {
  return Formulas().term("value", components).qfunction(runtime, "kiln/pointwise/value.hpp", "Value<Formulas>");
}

}  // namespace internal
}  // namespace kiln
