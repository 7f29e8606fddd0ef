#pragma once

#include <string>
#include <vector>

#include "kiln/deck/expression.hpp"
#include "kiln/operator/qfunction.hpp"

namespace kiln {

/// Writes expressions as the member functions of a struct named Formulas, each taking the `at` of a weak form.
///
/// Their numbers are not in the text, but in the struct's one field. So expressions of the same shape share their
/// kernels, whatever their tables hold. No character of the expressions' own text reaches the source.
class Formulas {
 public:
  /// Whether the weak form that they go into is linear, apart from what they do themselves.
  explicit Formulas(bool is_linear = true) : is_linear_(is_linear) {}

  /// A function that multiplies the unknown, such as a conductivity.
  Formulas& factor(const std::string& name, const Expression& expression);
  /// The same with several components, such as a matrix's entries. It returns a Vec.
  Formulas& factors(const std::string& name, const std::vector<Expression>& components);
  /// A function that stands alone, such as a source. With several components it returns a Vec.
  Formulas& term(const std::string& name, const std::vector<Expression>& components);
  /// A `static constexpr bool` member.
  Formulas& promise(const std::string& name, bool value);

  std::string source() const;
  /// The values of the field `numbers`.
  std::vector<double> numbers() const;

  /// Gives a QFunction that derives from the struct its numbers, tables and inputs. Collective.
  QFunction filled(QFunction function) const {
    internal::Attachments attachments{.tables = table_numbers(), .parameters = parameters_};
    for (const auto& input : inputs_) attachments.inputs.push_back(input->field());
    return function.set("numbers", numbers()).attach(std::move(attachments));
  }

  /// The QFunction of a type in kiln::qfunctions, such as "Value<Formulas>". Collective.
  QFunction qfunction(const Runtime& runtime, const std::string& header, const std::string& type) const {
    const std::string text = "#include \"" + header + "\"\n" + source();
    return filled(QFunction::from_source(runtime, text, "kiln::qfunctions::" + type));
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
  std::string code_of(const Expression::Term& term, const std::vector<std::string>& values);
  std::string name_value(const std::string& code);
  std::vector<double> table_numbers() const;

  std::string members_;
  std::vector<double> numbers_;
  std::vector<std::shared_ptr<const internal::LookupTable>> tables_;
  std::vector<std::shared_ptr<const internal::Input>> inputs_;
  std::vector<std::string> parameters_;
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
