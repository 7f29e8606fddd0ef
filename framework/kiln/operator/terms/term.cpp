#include "kiln/operator/terms/term.hpp"

#include <algorithm>

#include "kiln/operator/codegen/at_names.hpp"
#include "kiln/operator/sampling/element_field.hpp"
#include "kiln/space/field_names.hpp"

namespace kiln::internal {
namespace {

using Kind = Field::Kind;

const Space* active_space(const std::vector<Field>& fields) {
  const auto found = std::ranges::find_if(fields, &Field::is_active);
  return found == fields.end() ? nullptr : &found->vector_space();
}

bool is_same_field(const Field& a, const Field& b) {
  if (a.kind != b.kind || !a.is_nodal() || a.name != b.name) return false;
  return a.vector && b.vector ? a.vector->shares_with(*b.vector) : a.vector == b.vector;
}

void check_field(const Term& term, const Field& field) {
  const std::string& name = term.function.name();
  if (field.space && !term.domain->suits(*field.space))
    throw InputError("The fields of {} are on different meshes.", name);
  if (field.space && field.space->has_fields())
    throw InputError("{} is no weak form, so it takes the space of one field, not of several.", name);
  if (!field.members.empty()) throw InputError("{} is no weak form, so it takes its fields one by one.", name);
  if (field.vector && field.vector->size() != field.vector_space().size()) {
    throw InputError("A vector given to {} has {} entries, but its space has {}.", name, field.vector->size(),
                     field.vector_space().size());
  }
  if (field.points && (!field.points->covers(*term.domain) || field.points->quadrature() != term.quadrature)) {
    throw InputError("A PointData given to {} was made for another mesh, region, boundary or quadrature.", name);
  }
  if (field.kind == Kind::normal && !term.domain->has_faces()) {
    throw InputError("{} asks for a normal, but does not act on a boundary.", name);
  }
}

void check_roles(const Term& term) {
  const std::string& name = term.function.name();
  for (const auto* fields : {&term.inputs, &term.outputs}) {
    for (const Field& field : *fields) {
      check_field(term, field);
      if (field.is_active() && field.vector_space() != *active_space(*fields)) {
        throw InputError("The active {} of {} are on different spaces. Give the others their vectors.",
                         fields == &term.inputs ? "inputs" : "outputs", name);
      }
      if (std::ranges::count_if(*fields, [&](const Field& other) { return is_same_field(field, other); }) > 1) {
        throw InputError("{} lists the same value or gradient twice.", name);
      }
    }
  }
  for (const Field& output : term.outputs) {
    if (!output.is_nodal() && output.kind != Kind::data && output.kind != Kind::absent) {
      throw InputError("An output of {} is not a value, a gradient or point data.", name);
    }
    const auto is_read = [&](const Field& input) { return input.vector && input.vector->shares_with(*output.vector); };
    if (output.vector && std::ranges::any_of(term.inputs, is_read)) {
      throw InputError("{} cannot write to a vector that it reads.", name);
    }
  }
}

/// The like of a rule, for elements whose degree is higher by `change`.
Quadrature shifted(const Quadrature& rule, const CellType& cell, int change) {
  if (!cell.is_product) return Quadrature::exact_to(std::max(rule.degree() + 2 * change, 1));
  return rule.rule == Quadrature::Rule::lobatto ? Quadrature::lobatto(std::max(rule.size() + change, 2))
                                                : Quadrature::gauss(std::max(rule.size() + change, 1));
}

/// Finds the term's rule, and repeats it on each of its domains.
std::vector<Term> placed(Term term, const Over& over) {
  const QFunction& function = term.function;
  const Space* highest = nullptr;
  const PointData* points = nullptr;
  bool needs_mesh = false;
  for (const auto* fields : {&term.inputs, &term.outputs}) {
    for (const Field& field : *fields) {
      if (field.space && (highest == nullptr || field.space->degree() > highest->degree())) highest = &*field.space;
      if (field.points) points = &*field.points;
      needs_mesh |= field.is_geometric();
    }
  }
  if (term.outputs.empty()) throw InputError("{} has no output.", function.name());
  if (highest == nullptr && points == nullptr)
    throw InputError("{} has no field on a space or at points.", function.name());
  if (highest == nullptr) highest = &points->space();
  if (needs_mesh) highest->mesh();

  term.quadrature = points != nullptr && !over.quadrature ? points->quadrature() : quadrature_for(over, *highest);
  term.over = over;
  std::vector<Term> terms;
  for (const std::shared_ptr<Domain>& domain : Domain::blocks_of(*highest, over.region, over.boundary)) {
    Term& block = terms.emplace_back(term);
    block.domain = domain;
    if (term.adaptor == Adaptor::none || term.adaptor == Adaptor::weak_form) require_weights(*domain, term.quadrature);
    function.runtime().communicator().agree([&] { check_roles(block); });
    for (const auto& input : function.inputs()) input->require_on(*domain);
  }
  return terms;
}

/// The value of each of its fields, or else its own under this name.
std::vector<Field> split(Field all, const std::string& name) {
  if (!all.members.empty()) return all.members;
  if (!all.space->has_fields()) {
    all.name = name;
    return {all};
  }
  std::vector<Field> parts;
  for (const NamedSpace& field : all.space->fields()) {
    parts.push_back(
        {.kind = Kind::value, .space = field.space, .vector = all.vector, .name = field.name, .whole = all.space});
  }
  return parts;
}

void check_inputs(const QFunction& function, const AtInputs& at) {
  if (at.known && !at.known->vector && at.known->members.empty()) {
    throw InputError("A known field needs its vector: Field::value(space, vector).");
  }
  if (!at.has_names()) return;
  if (function.promises().is_componentwise) {
    throw InputError("{} is componentwise, so it cannot have named fields or a state.", function.name());
  }
  std::vector<std::string> names;
  for (const Field& field : at.values()) names.push_back(field.name);
  if (at.state && std::ranges::count(names, "state") > 1) {
    throw InputError("{} has a state at points, so no field can be called 'state'.", function.name());
  }
  check_field_names(names);
}

}  // namespace

Field gradient_of(Field value, bool is_wanted) {
  if (!is_wanted || !value.space) return {Kind::absent};
  value.kind = Kind::gradient;
  return value;
}

void require_weights(const Domain& domain, const Quadrature& rule) {
  if (domain.cell().is_product || rule.rule != Quadrature::Rule::lobatto) return;
  throw InputError("There is no Gauss-Lobatto quadrature on {}. Use Quadrature::exact_to.", domain.cell().plural);
}

Quadrature quadrature_for(const Over& over, const Space& space) {
  const Nodes& nodes = *space.shared_nodes();
  if (!over.quadrature)
    return usual_quadrature(nodes.cells, space.degree(), nodes.mesh ? nodes.mesh->geometry_degree() : 1);
  const Quadrature& rule = *over.quadrature;
  if (rule.size() < 1 || rule.size() > Quadrature::max_points || rule.points.size() != rule.weights.size()) {
    throw InputError("A quadrature rule needs 1 to {} points and as many weights, not {} and {}.",
                     Quadrature::max_points, rule.size(), rule.weights.size());
  }
  return rule;
}

std::vector<Field> AtInputs::unknowns() const { return split(Field::value(space), has_names() ? "u" : ""); }

std::vector<Field> AtInputs::values() const {
  std::vector<Field> all = unknowns();
  if (known) {
    for (Field& field : split(*known, has_names() ? "known" : ""))
      all.emplace_back(std::move(field)).kind = Kind::value;
  }
  if (state) all.emplace_back(Field::data(*state)).name = "state";
  return all;
}

std::vector<Field> AtInputs::fields(bool uses_gradients) const {
  const Field absent{Kind::absent};
  std::vector<Field> all{{Kind::placement}, {Kind::clock}};
  for (const Field& value : values()) {
    Field past = history && value.is_active() ? value : absent;
    if (past.space) past.vector = history;
    all.insert(all.end(), {value, gradient_of(value, uses_gradients), past});
  }
  // Without names there is always a known field's value and gradient, and no more.
  constexpr std::size_t plain_arguments = 7;
  if (!has_names()) all.resize(plain_arguments, absent);
  return all;
}

std::vector<Term> Term::general(const QFunction& function, std::vector<Field> inputs, std::vector<Field> outputs,
                                const Over& over) {
  return placed({function, Adaptor::none, {}, std::move(inputs), std::move(outputs)}, over);
}

std::vector<Term> Term::of_at(const QFunction& function, Adaptor adaptor, const AtInputs& at,
                              std::vector<Field> outputs, const Over& over) {
  check_inputs(function, at);
  return placed({function, adaptor, at, at.fields(function.promises().uses_gradients), std::move(outputs)}, over);
}

void Term::set_history(const std::shared_ptr<Vector>& history) {
  if (adaptor != Adaptor::weak_form) return;
  at->history = history;
  inputs = at->fields(function.promises().uses_gradients);
}

Term Term::on(const Space& space, const std::optional<Quadrature>& rule) const {
  if (*input_space() == space && !rule) return *this;
  if (*input_space() != *output_space()) {
    throw InputError("Only an operator from a space to itself can move to another degree.");
  }
  Term moved = *this;
  if (std::ranges::none_of(inputs, [](const Field& input) { return input.points.has_value(); })) {
    moved.quadrature = rule ? *rule : shifted(quadrature, domain->cell(), space.degree() - input_space()->degree());
    require_weights(*domain, moved.quadrature);
  }
  for (auto* fields : {&moved.inputs, &moved.outputs}) {
    for (Field& field : *fields) {
      if (field.is_active()) field.space = space;
    }
  }
  return moved;
}

Term Term::block(const std::string& row, const std::string& column) const {
  Term part = *this;
  for (Field& input : part.inputs) {
    if (!input.is_active()) continue;
    input.is_frozen = input.name != column;
    input.whole.reset();
  }
  for (Field& output : part.outputs) {
    if (output.name != row) output = {Kind::absent};
    output.whole.reset();
  }
  return part;
}

bool Term::is_separable() const {
  return adaptor == Adaptor::weak_form && !pullback && is_linear() && function.promises().is_componentwise;
}

bool Term::only_integrates() const {
  const auto is_data = [](const Field& output) { return output.kind == Kind::data; };
  return adaptor == Adaptor::weak_form && !pullback && std::ranges::none_of(outputs, is_data);
}

const Space* Term::input_space() const { return active_space(inputs); }
const Space* Term::output_space() const { return active_space(outputs); }

function::Physics Term::physics(bool on_scalars) const {
  const bool repeats = adaptor == Adaptor::weak_form && function.promises().is_componentwise && !on_scalars;
  return {adaptor, repeats ? input_space()->components() : 1, at && at->has_names(), is_negated, pullback};
}

KernelPlan Term::blank_plan(PlanFunction plan_function) const {
  const Space* space = at && at->space.has_fields() ? &at->space : input_space();
  const bool is_coupled = space != nullptr && space->components() > 1 && !function.promises().is_componentwise;
  KernelPlan plan{.name = function.name(),
                  .domain = domain,
                  .quadrature = quadrature,
                  .is_hot = adaptor == Adaptor::none || adaptor == Adaptor::weak_form,
                  .is_light = !pullback && (is_linear() || !is_coupled),
                  .qfunction = function,
                  .names = at && at->has_names() ? declare_names(at->values()) : "",
                  .function = std::move(plan_function)};
  plan.add_attached_inputs();
  return plan;
}

KernelPlan Term::plan(Ports& ports) const {
  KernelPlan plan = blank_plan(physics());
  plan.only_integrates = only_integrates();
  for (const Field& input : inputs) plan.inputs.push_back(plan.input(input, ports));
  for (const Field& output : outputs) plan.results.push_back(plan.result(output, ports));
  return plan;
}

}  // namespace kiln::internal
