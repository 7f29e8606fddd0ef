// F(u) = 0, or u' + F(u) = 0, with the weak form F from the user's own header.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "kiln/driver.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/operators/rate.hpp"

namespace kiln::apps {
namespace {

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

std::vector<double> field_values(const Job& job, const DeckValue& value, const Context::Field& field) {
  std::vector<double> values;
  for (const DeckValue& item : flattened(value, std::max(field.length, 1), field.extents)) {
    if (field.type == decltype(field.type)::boolean) {
      values.push_back(item.flag() ? 1 : 0);
    } else if (const std::optional<double> number = job.scope.expression(item).constant()) {
      values.push_back(*number);
    } else {
      item.fail("a field of a QFunction is a constant. What varies belongs in its header, which has at.x and at.t.");
    }
  }
  return values;
}

// The struct that a `qfunction` block names, with its fields set from `values`, which may also have the other keys.
QFunction users_qfunction(const Job& job, const DeckValue& block, const DeckValue& values,
                          std::vector<std::string> keys) {
  if (block["file"] && block["crate"]) block.fail("a QFunction is in a 'file' or in a 'crate', not in both.");
  const DeckValue origin = block["file"] || block["crate"] ? block : job.deck["qfunction"];
  const std::filesystem::path path = origin[origin["crate"] ? "crate" : "file"].path();
  const std::string name = block["name"].text();
  QFunction function = block.blame([&] {
    return origin["crate"] ? QFunction::from_rust(job.runtime, path, name)
                           : QFunction::from_file(job.runtime, path, name);
  });
  for (const Context::Field& field : function.context().fields()) {
    keys.push_back(field.name);
    if (const DeckValue value = values[field.name]) {
      const std::vector<double> numbers = field_values(job, value, field);
      value.blame([&] { function.set(field.name, numbers); });
    }
  }
  if (keys.empty() && !values.entries().empty())
    values.fail("{} names no fields. List them in KILN_FIELDS(...).", name);
  values.only(keys);
  for (const DeckValue& field : block["bake"] ? block["bake"].items() : std::vector<DeckValue>{}) {
    const std::string baked = field.text();
    field.blame([&] { function.bake(baked); });
  }
  return function;
}

// For a weak form that does not state `uses_rate`: if it reads at.u_t, a rate of NaN gives a result of NaN.
bool rate_reaches_result(Operator form, const Vector& u) {
  Vector rate = like(u), result = like(u);
  const auto is_spoilt_by = [&](double value) {
    fill(rate, value);
    form.set_rate(0, rate);
    form.apply(u, result);
    return std::isnan(norm(result));
  };
  const bool is_spoilt = is_spoilt_by(std::nan(""));
  return !is_spoilt_by(0) && is_spoilt;
}

Operator volume_terms(const Job& job, const Space& space, const Vector& u) {
  const DeckValue block = job.deck["qfunction"], materials = job.deck["materials"];
  std::optional<bool> uses_rate;
  Operator form =
      sum_over(materials ? materials_of(job) : std::vector{materials["all"]}, [&](const DeckValue& material) {
        const QFunction function = users_qfunction(job, block, material, {});
        if (function.promises().states_rate) uses_rate = function.promises().uses_rate;
        return Operator(space, function, job.in(material.key()));
      });
  if (const DeckValue modes = block["near_null_space"]) {
    const bool is_rigid = modes.choice({"rigid", "constants"}) == "rigid";
    if (is_rigid && space.components() != space.dimension())
      modes.fail("rigid motions need a component for each direction.");
    form.set_near_null_space(is_rigid ? rigid_rotations : NearNullSpace());
  }
  if (!job.deck["time"]) return form;
  if (uses_rate ? *uses_rate : block.blame([&] { return rate_reaches_result(form, u); })) {
    job.log().progress("  equation  F(u, u') = 0, since the weak form reads at.u_t");
    return form;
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

void fix_components(const Job& job, Constraints& fixed, const DeckValue& boundary,
                    const std::vector<std::string>& names) {
  const DeckValue all = boundary["u"];
  for (int c = 0; c < std::ssize(names); ++c) {
    if (names[c] != "u") at_most_one_of(boundary, {"u", names[c]});
    fix(job, fixed, boundary, !all ? boundary[names[c]] : all.is_list() ? all.items(std::ssize(names))[c] : all, c);
  }
}

}  // namespace

void custom(Job& job) {
  const DeckValue block =
      job.deck["qfunction"].only({"file", "crate", "name", "components", "bake", "near_null_space", "vector"});
  if (!block) block.fail("this key is missing. Name a header and a struct: {{file: fisher.hpp, name: Fisher}}.");
  const auto components = static_cast<int>(block["components"].otherwise("1").integer(1, Space::max_components));
  // Only a displacement has rigid motions.
  const bool is_rigid = block["near_null_space"].otherwise("constants").text() == "rigid";
  const bool is_vector = block["vector"] ? block["vector"].flag() : is_rigid && components == job.dimension();
  Space space = job.make_space(components);
  if (is_vector) space = block.blame([&] { return space.as_vector(); });
  std::vector<std::string> names;
  Scope scope = job.scope;
  for (int c = 0; c < components; ++c) {
    names.push_back(components == 1 ? "u" : fmt::format("u{}", c));
    scope = scope.with_field(names[c], job.dimension(), components == 1 ? std::nullopt : std::optional(c));
  }
  const Vector u = initial_state(space, for_components(job.scope, job.deck["initial"], names));

  Operator balance = volume_terms(job, space, u);
  Constraints fixed(space);
  std::vector<std::string> keys{"u", "flux", "qfunction", "side"};
  if (components > 1) keys.insert(keys.end(), names.begin(), names.end());
  for (const DeckValue& boundary : boundaries_of(job)) {
    if (const DeckValue form = boundary["qfunction"].only({"file", "crate", "name", "bake"})) {
      balance += Operator(space, users_qfunction(job, form, boundary, keys), job.on(boundary));
    } else {
      boundary.only(keys);
    }
    at_most_one_of(boundary, {"u", "flux"});
    fix_components(job, fixed, boundary, names);
    const std::vector<Expression> flux = for_components(scope.on_faces(), boundary["flux"], names);
    // Beside a weak form, `side` may be one of its fields.
    if (!boundary["qfunction"] || !boundary["side"])
      check_side(job, boundary, flux, static_cast<bool>(boundary["qfunction"]));
    if (boundary["flux"]) balance += operators::load(space, flux, job.on(boundary));
  }

  // Some mistakes in a template show only when it is used, and must not wait for the solve.
  Vector residual = like(u);
  block.blame([&] { balance.apply(u, residual); });
  Model model{space, Reports(job, scope, space)};
  ResultField::Shape shape = is_rigid ? ResultField::Shape::related : ResultField::Shape::plain;
  // Files rotate only what they hold as a vector.
  if (is_vector && (block["vector"] || space != space.with_components(components))) shape = ResultField::Shape::vector;
  solve(job, model.with_state("u", u, shape), balance, fixed);
}

}  // namespace kiln::apps
