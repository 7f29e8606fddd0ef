#include "kiln/operators/varying.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/deck/formulas.hpp"

namespace kiln::operators {
namespace {

// The entries of the form's fields, as C++ names them, with their expressions.
struct Entries {
  std::string names;
  std::vector<Expression> values;

  bool any(const auto& has) const { return std::ranges::any_of(values, has); }
};

std::string name_of(const Context::Field& field, Size entry) {
  std::string indices;
  for (auto extent = field.extents.rbegin(); extent != field.extents.rend(); entry /= *extent++) {
    indices.insert(0, fmt::format("[{}]", entry % *extent));
  }
  return "kiln_form." + field.name + indices;
}

void check_field(const QFunction& form, const Context::Field& field, const std::vector<Expression>& values) {
  const kernel::Promises& promises = form.promises();
  const auto fail = [&](const char* reason) { throw InputError("'{}' of {} {}.", field.name, form.name(), reason); };
  if (std::ssize(values) != std::max(field.length, 1)) fail("needs an expression for each of its numbers");
  if (field.type != kernel::FieldType::real && field.type != kernel::FieldType::single)
    fail("is no double or float, so it cannot vary");
  if (field.is_baked) fail("is baked, so it cannot vary");
  for (const Expression& value : values) {
    if (promises.is_componentwise && value.uses_solution())
      fail("cannot depend on the unknown, since the form sees one component at a time");
    if (!promises.uses_gradients && value.uses(Variable::Kind::gradient))
      fail("cannot depend on a gradient, since the form has uses_gradients = false");
  }
}

std::string wrapper(const QFunction& form, const Entries& given, const Entries& following) {
  std::string fields;
  for (const Context::Field& field : form.context().fields()) fields += field.name + ", ";
  const auto uses_time = [](const Expression& value) { return value.uses(Variable::Kind::time); };
  return fmt::format(
      R"(struct WithExpressions : {0}, Formulas {{
  KILN_FIELDS({1}numbers)
  static constexpr bool is_linear = {2}, varies_in_time = {3};
  auto kiln_call(const auto& at, const auto& use) const {{
    {0} kiln_form = *this;
    const auto call = [&] {{ return use(kiln_form); }};
    const auto call_following = [&] {{ return {5}; }};
    return {4};
  }}
  auto operator()(const auto& at) const {{ return kiln_call(at, [&](const auto& form) {{ return form(at); }}); }}
  auto next_state(const auto& at) const {{ return kiln_call(at, [&](const auto& form) {{ return form.next_state(at); }}); }}
}};
)",
      form.name(), fields, form.promises().is_linear && following.values.empty(),
      form.promises().varies_in_time || given.any(uses_time) || following.any(uses_time),
      given.values.empty() ? "call_following()"
                           : fmt::format("kernel::call_with(call_following, kiln_given(at){})", given.names),
      following.values.empty() ? "call()"
                               : fmt::format("kernel::call_with(call, kiln_following(at){})", following.names));
}

}  // namespace

QFunction with_expressions(const QFunction& form, const std::filesystem::path& header,
                           const std::map<std::string, std::vector<Expression>>& fields) {
  Entries given, following;
  const auto& known = form.context().fields();
  if (std::ranges::count(known, "numbers", &Context::Field::name) > 0) {
    throw InputError("expressions keep their constants in a field 'numbers', so rename that of {}.", form.name());
  }
  for (const auto& [name, values] : fields) {
    const auto field = std::ranges::find(known, name, &Context::Field::name);
    if (field == known.end()) throw InputError("{} has no field '{}'.", form.name(), name);
    check_field(form, *field, values);
    for (Size entry = 0; const Expression& value : values) {
      Entries& entries = value.uses_solution() ? following : given;
      entries.names += ", " + name_of(*field, entry++);
      entries.values.push_back(value);
    }
  }
  Formulas formulas;
  if (!given.values.empty()) formulas.term("kiln_given", given.values);
  if (!following.values.empty()) formulas.term("kiln_following", following.values);
  const std::string text = fmt::format("#include \"kiln/kernel/adaptors/varying.hpp\"\n#include \"{}\"\n{}{}",
                                       std::filesystem::absolute(header).lexically_normal().string(), formulas.source(),
                                       wrapper(form, given, following));
  QFunction varying = QFunction::from_source(form.runtime(), text, "WithExpressions");
  for (const Context::Field& field : known) {
    varying.set(field.name, form.context().get(field.name));
    if (field.is_baked) varying.bake(field.name);
  }
  return formulas.filled(varying);
}

}  // namespace kiln::operators
