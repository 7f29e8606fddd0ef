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
  /// A function that returns a number.
  Formulas& add(const std::string& name, const Expression& expression);
  /// A function that returns a Vec.
  Formulas& add(const std::string& name, const std::vector<Expression>& components);
  /// A `static constexpr bool` member, such as is_linear.
  Formulas& promise(const std::string& name, bool value);

  std::string source() const;
  /// The values of the field `numbers`.
  std::vector<double> numbers() const;

  /// The QFunction of a type such as "kiln::qfunctions::Heat<Formulas>" from one of Kiln's headers. Collective.
  QFunction qfunction(const Runtime& runtime, const std::string& header = "",
                      const std::string& type = "Formulas") const {
    const std::string include = header.empty() ? "" : "#include \"" + header + "\"\n";
    return QFunction::from_source(runtime, include + source(), type).set("numbers", numbers());
  }

 private:
  std::string write(const Expression& expression);
  std::string name_value(const std::string& code);

  std::string members_;
  std::vector<double> numbers_;
  int values_ = 0;
};

}  // namespace kiln
