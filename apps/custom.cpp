// F(u) = 0, or u' + F(u) = 0, with the weak form F from the user's own header.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "kiln/driver.hpp"
#include "kiln/operators/formula.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/operators/rate.hpp"
#include "kiln/operators/varying.hpp"

namespace kiln::apps {
namespace {

const std::vector<std::string> boundary_keys{"flux", "qfunction", "side"};

// The entries of a list, or of a list of rows, in the order in which C++ stores an array with these extents.
std::vector<DeckValue> flattened(const DeckValue& value, int count, std::span<const int> extents) {
  const std::vector<DeckValue> rows = value.items();
  if (std::ranges::none_of(rows, &DeckValue::is_list)) return value.items(count);
  if (extents.size() < 2) value.fail("expected {} number{}, but found a list of lists.", count, count == 1 ? "" : "s");
  if (std::ssize(rows) != extents[0]) {
    value.fail("expected {} rows of {} numbers, but found {}.", extents[0], count / extents[0], rows.size());
  }
  std::vector<DeckValue> entries;
  for (const DeckValue& row : rows) {
    std::ranges::copy(flattened(row, count / extents[0], extents.subspan(1)), std::back_inserter(entries));
  }
  return entries;
}

std::vector<Expression> field_values(const Scope& scope, const DeckValue& value, const Context::Field& field) {
  std::vector<Expression> values;
  for (const DeckValue& item : flattened(value, std::max(field.length, 1), field.extents)) {
    values.push_back(field.type == decltype(field.type)::boolean ? Expression(item.flag() ? 1 : 0)
                                                                 : scope.expression(item));
  }
  return values;
}

// The struct that a `qfunction` block names, with its fields set from `values`, which may also have the other keys.
QFunction users_qfunction(const Job& job, const Scope& scope, const DeckValue& block, const DeckValue& values,
                          std::vector<std::string> keys) {
  if (block["file"] && block["crate"]) block.fail("a QFunction is in a 'file' or in a 'crate', not in both.");
  const DeckValue origin = block["file"] || block["crate"] ? block : job.deck["qfunction"];
  const std::filesystem::path path = origin[origin["crate"] ? "crate" : "file"].path();
  const std::string name = block["name"].text();
  QFunction function = block.blame([&] {
    return origin["crate"] ? QFunction::from_rust(job.runtime, path, name)
                           : QFunction::from_file(job.runtime, path, name);
  });
  std::map<std::string, std::vector<Expression>> varying;
  for (const Context::Field& field : function.context().fields()) {
    keys.push_back(field.name);
    const DeckValue value = values[field.name];
    if (!value) continue;
    const std::vector<Expression> entries = field_values(scope, value, field);
    std::vector<double> numbers;
    for (const Expression& entry : entries) {
      if (const std::optional<double> number = entry.constant()) numbers.push_back(*number);
    }
    if (numbers.size() == entries.size()) {
      value.blame([&] { function.set(field.name, numbers); });
    } else if (origin["crate"]) {
      value.fail(
          "a field of a QFunction in Rust is a constant. What varies belongs in its code, which has at.x and at.t.");
    } else {
      varying[field.name] = entries;
    }
  }
  if (keys.empty() && !values.entries().empty())
    values.fail("{} names no fields. List them in KILN_FIELDS(...).", name);
  values.only(keys);
  for (const DeckValue& field : block["bake"] ? block["bake"].items() : std::vector<DeckValue>{}) {
    const std::string baked = field.text();
    field.blame([&] { function.bake(baked); });
  }
  if (varying.empty()) return function;
  return values.blame([&] { return operators::with_expressions(function, path, varying); });
}

// For a weak form that does not state `uses_rate`: if it reads at.u_t, a rate of NaN gives a result of NaN.
bool rate_reaches_result(Operator form, const Vector& u, double step) {
  Vector rate = like(u), result = like(u);
  const auto is_spoilt_by = [&](double value) {
    fill(rate, value);
    form.set_rate(0, rate);
    form.apply(u, result);
    return std::isnan(norm(result));
  };
  // A form with a state may divide by at.dt.
  if (form.has_point_state()) form.set_time(step);
  const bool is_spoilt = is_spoilt_by(std::nan("")), reads_rate = !is_spoilt_by(0) && is_spoilt;
  form.set_time(0);
  return reads_rate;
}

// Without `fields` there is one, called u.
std::vector<NamedSpace> fields_of(const Space& space) {
  if (!space.has_fields()) return {{"u", space}};
  return {space.fields().begin(), space.fields().end()};
}

Operator volume_terms(const Job& job, const Scope& scope, const Space& space, const Vector& u) {
  const DeckValue block = job.deck["qfunction"], materials = job.deck["materials"];
  std::optional<bool> uses_rate;
  Operator form =
      sum_over(materials ? materials_of(job) : std::vector{materials["all"]}, [&](const DeckValue& material) {
        const QFunction function = users_qfunction(job, scope, block, material, {});
        if (function.promises().states_rate) uses_rate = function.promises().uses_rate;
        return Operator(space, function, job.in(material.key()));
      });
  if (const DeckValue modes = block["near_null_space"]) {
    const bool is_rigid = modes.choice({"rigid", "constants"}) == "rigid";
    if (is_rigid && fields_of(space).front().space.components() != space.dimension())
      modes.fail("rigid motions need a component for each direction.");
    form.set_near_null_space(is_rigid ? rigid_rotations : NearNullSpace());
  }
  if (!job.deck["time"]) return form;
  const double step = job.scope.positive(job.deck["time"]["step"]);
  if (uses_rate ? *uses_rate : block.blame([&] { return rate_reaches_result(form, u, step); })) {
    job.log().progress("  equation  F(u, u') = 0, since the weak form reads at.u_t");
    return form;
  }
  if (space.has_fields()) {
    if (uses_rate) return form;
    job.deck["time"].fail(
        "Kiln cannot tell which fields have a rate. Read theirs in the weak form, as at.{}_t, or give it `static "
        "constexpr bool uses_rate = false` for a series of steady states.",
        space.fields().front().name);
  }
  job.log().progress("  equation  u' + F(u) = 0");
  return form + operators::rate(space, job.in("all"));
}

// Here a single value stands for every component.
std::vector<Expression> for_components(const Scope& scope, const DeckValue& value,
                                       const std::vector<std::string>& names) {
  if (!value || value.is_list() || value.is_map()) return by_component(scope, value, names);
  return std::vector(names.size(), scope.expression(value));
}

// The names of the fields and of their components.
std::vector<std::string> keys_of(const Space& space) {
  std::vector<std::string> keys;
  for (const NamedSpace& field : fields_of(space)) {
    keys.push_back(field.name);
    if (field.space.components() > 1) std::ranges::copy(component_names(field), std::back_inserter(keys));
  }
  return keys;
}

// A component's value in a block with those keys, if it has one. A field has a list, or one value for all.
DeckValue entry_for(const DeckValue& block, const NamedSpace& field, int component) {
  const std::string name = component_names(field)[component];
  if (name != field.name && block[name] && block[field.name])
    block.fail("this cannot have both '{}' and '{}'.", field.name, name);
  const DeckValue all = block[field.name];
  return !all ? block[name] : all.is_list() ? all.items(field.space.components())[component] : all;
}

// An expression for each of the field's components, from a value that speaks of all fields.
std::vector<Expression> for_field(const Scope& scope, const DeckValue& value, const Space& space,
                                  const NamedSpace& field) {
  if (!space.has_fields()) return for_components(scope, value, component_names(field));
  value.only(keys_of(space));
  std::vector<Expression> parts;
  parts.reserve(field.space.components());
  for (int c = 0; c < field.space.components(); ++c)
    parts.push_back(scope.expression(entry_for(value, field, c).otherwise("0")));
  return parts;
}

Vector first_state(const Job& job, const Space& space) {
  const auto state_of = [&](const NamedSpace& field) {
    return initial_state(field.space, for_field(job.scope, job.deck["initial"], space, field));
  };
  if (!space.has_fields()) return state_of({"u", space});
  Vector u = space.vector("solution");
  for (const NamedSpace& field : space.fields()) space.insert(state_of(field), field.name, u);
  return u;
}

void add_boundary(const Job& job, const Scope& scope, const DeckValue& boundary, Operator& balance,
                  Constraints& fixed) {
  const Space& space = fixed.space();
  std::vector<std::string> keys = keys_of(space);
  keys.insert(keys.begin() + 1, boundary_keys.begin(), boundary_keys.end());
  if (const DeckValue form = boundary["qfunction"].only({"file", "crate", "name", "bake"})) {
    balance += Operator(space, users_qfunction(job, scope.on_faces(), form, boundary, keys), job.on(boundary));
  } else {
    boundary.only(keys);
  }
  if (!space.has_fields()) at_most_one_of(boundary, {"u", "flux"});
  std::vector<Expression> flux;
  for (const NamedSpace& field : fields_of(space)) {
    std::ranges::copy(for_field(scope.on_faces(), boundary["flux"], space, field), std::back_inserter(flux));
    Constraints of_field = space.has_fields() ? fixed.of(field.name) : fixed;
    for (int c = 0; c < field.space.components(); ++c) {
      const DeckValue value = entry_for(boundary, field, c);
      if (value && space.has_fields() && entry_for(boundary["flux"], field, c)) {
        boundary.fail("'{}' cannot have both a fixed value and a flux.", component_names(field)[c]);
      }
      fix(job, of_field, boundary, value, c);
    }
  }
  // Beside a weak form, `side` may be one of its fields.
  if (!boundary["qfunction"] || !boundary["side"])
    check_side(job, boundary, flux, static_cast<bool>(boundary["qfunction"]));
  if (boundary["flux"]) balance += operators::load(space, flux, job.on(boundary));
}

int components_in(const DeckValue& block) {
  return static_cast<int>(block["components"].otherwise("1").integer(1, Space::max_components));
}

struct Unknown {
  Space space;
  Scope scope;
  ResultField::Shape shape = ResultField::Shape::plain;
};

Unknown one_field(Job& job, const DeckValue& block) {
  const int components = components_in(block);
  // Only a displacement has rigid motions.
  const bool is_rigid = block["near_null_space"].otherwise("constants").text() == "rigid";
  const bool is_vector = block["vector"] ? block["vector"].flag() : is_rigid && components == job.dimension();
  Space space = job.make_space(components);
  if (is_vector) space = block.blame([&] { return space.as_vector(); });
  const std::vector<std::string> names = component_names({"u", space});
  Scope scope = job.scope;
  for (int c = 0; c < components; ++c) {
    scope = scope.with_field(names[c], job.dimension(), components == 1 ? std::nullopt : std::optional(c));
  }
  ResultField::Shape shape = is_rigid ? ResultField::Shape::related : ResultField::Shape::plain;
  // Files rotate only what they hold as a vector.
  if (is_vector && (block["vector"] || space != space.with_components(components))) shape = ResultField::Shape::vector;
  return {space, scope, shape};
}

Unknown named_fields(Job& job, const DeckValue& block) {
  if (block["components"]) block["components"].fail("with 'fields', each field has its own components.");
  if (block["vector"]) block["vector"].fail("with 'fields', each that has a component for each direction is a vector.");
  if (block["crate"]) block["crate"].fail("a weak form in Rust cannot have 'fields'.");
  std::vector<std::pair<std::string, SpaceOptions>> fields;
  for (const DeckValue& field : block["fields"].entries()) {
    if (std::ranges::count(boundary_keys, field.key()) > 0)
      field.fail("this is a key of boundaries. Give the field another name.");
    const DeckValue degree = field.only({"components", "degree"})["degree"];
    fields.push_back(
        {field.key(),
         {degree ? static_cast<int>(degree.integer(1, Space::max_degree)) : job.degree, components_in(field)}});
  }
  return block["fields"].blame([&] {
    const Space space = make_space(job, fields);
    return Unknown{space, with_fields(job.scope, space)};
  });
}

// Reports and result files then also have the state at points. A parameter hides a name of it.
Model model_with_state(const Job& job, const Scope& scope, const Space& space, const Vector& u, const Field& state) {
  const Field known = Field::several({{"state", state}});
  const std::vector<std::string> names = component_names({"state", *state.space});
  std::vector<Variable> variables;
  std::vector<Expression> all;
  for (const std::string& name : names) {
    const Variable variable{name, names.size() == 1 ? "at.state" : fmt::format("at.state[{}]", all.size()),
                            Variable::Kind::derived};
    all.push_back(Scope().with({variable}).parse(name));
    if (!job.scope.constants.contains(name)) variables.push_back(variable);
  }
  const auto derive = [&job, &u, space, known, all](std::vector<ResultField>& fields) {
    const std::vector<DeckValue> materials =
        job.deck["materials"] ? materials_of(job) : std::vector{job.deck["materials"]["all"]};
    const Quantity values = sum_over(materials, [&](const DeckValue& material) {
      return Quantity(space, operators::formula(job.runtime, all), job.in(material.key()), known);
    });
    fields.push_back(derived_field("state", values, u, static_cast<int>(all.size()), {}, job.summary.time));
  };
  return {space, Reports(job, scope.with(variables), space, known), derive};
}

}  // namespace

void custom(Job& job) {
  const DeckValue block = job.deck["qfunction"].only(
      {"file", "crate", "name", "components", "fields", "bake", "near_null_space", "vector"});
  if (!block) block.fail("this key is missing. Name a header and a struct: {{file: fisher.hpp, name: Fisher}}.");
  const auto [space, scope, shape] = block["fields"] ? named_fields(job, block) : one_field(job, block);
  const Vector u = first_state(job, space);
  Operator balance = volume_terms(job, scope, space, u);
  Constraints fixed(space);
  for (const DeckValue& boundary : boundaries_of(job)) add_boundary(job, scope, boundary, balance, fixed);

  // Some mistakes in a template show only when it is used, and must not wait for the solve.
  Vector residual = like(u);
  block.blame([&] { balance.apply(u, residual); });
  if (balance.has_point_state() && !job.deck["time"] && std::isnan(norm(residual))) {
    block.fail("this form gives NaN. Without `time` at.dt is 0, so one that divides by it needs time steps.");
  }
  Model model = balance.has_point_state() ? model_with_state(job, scope, space, u, balance.point_state())
                                          : Model{space, Reports(job, scope, space)};
  solve(job, model.with_state("u", u, shape), balance, fixed);
}

}  // namespace kiln::apps
