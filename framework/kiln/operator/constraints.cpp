#include "kiln/operator/constraints.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "kiln/operator/constraints/fixed_on_links.hpp"
#include "kiln/operator/sampling/point_function.hpp"

namespace kiln {

struct Constraints::State {
  struct Rule {
    std::string group;
    int component;
    double number = 0;
    std::optional<QFunction> function;
  };
  struct Fixed {
    Rule rule;
    Array<Index> nodes;
    Array<double> places_on_links;
    /// For a function, made on first use: the coarse levels of a multigrid never need their values.
    Array<double> coordinates;
    std::optional<internal::PointFunction> kernel;
  };

  Space space;
  std::deque<Fixed> rules;
  std::optional<internal::FixedOnLinks> links;
  std::vector<Index> entries_off_links, entries;
  Array<Index> device_entries;
  GlobalIndex global_count = 0;
  /// A space of fields has these, and no rules of its own.
  std::map<std::string, Constraints> of_fields;

  int first_component(const Rule& rule) const { return std::max(rule.component, 0); }
  int component_count(const Rule& rule) const { return rule.component == all_components ? space.components() : 1; }

  void add(const Rule& rule) {
    if (space.has_fields())
      throw InputError("Values of several fields are fixed one by one: constraints.of(NAME).fix.");
    if (rule.component < all_components || rule.component >= space.components()) {
      throw InputError("Cannot fix component {} of a space with {} components.", rule.component, space.components());
    }
    const Device& device = space.runtime().device();
    std::vector<Index> nodes =
        internal::nodes_on(space.mesh(), space.degree(), space.numbering(), space.mesh().group(rule.group));
    Fixed& fixed = rules.emplace_back(rule);
    if (links) {
      fixed.places_on_links = {device, links->add(rule.group, first_component(rule), component_count(rule), nodes),
                               "fixed nodes"};
      const bool has_inputs = rule.function && !rule.function->inputs().empty();
      if (has_inputs && space.runtime().communicator().any(fixed.places_on_links.size() > 0)) {
        throw InputError("'{}' touches a periodic link that rotates, where a fixed value cannot use an input.",
                         rule.group);
      }
    }
    fixed.nodes = {device, nodes, "fixed nodes"};
    for (int c = 0; c < component_count(rule); ++c) {
      for (const Index node : nodes) entries_off_links.push_back((first_component(rule) + c) * space.nodes() + node);
    }
    list_entries();
  }

  void list_entries() {
    entries = entries_off_links;
    if (links) entries.insert(entries.end(), links->entries().begin(), links->entries().end());
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    device_entries = {space.runtime().device(), entries, "fixed unknowns"};
    global_count = space.runtime().communicator().sum<Size>(std::ssize(entries));
  }

  /// Only once the rules are used is it known that no more will come.
  State& checked() {
    if (links) links->require_expressible();
    return *this;
  }

  /// [rule][component][place]
  std::vector<std::vector<double>> values_on_links(double time) {
    std::vector<std::vector<double>> values;
    for (Fixed& fixed : rules) {
      const Size count = fixed.places_on_links.size() / space.dimension();
      std::vector<double>& of_rule = values.emplace_back(count * component_count(fixed.rule), fixed.rule.number);
      if (!fixed.kernel || count == 0) continue;
      Array<double> results(space.runtime().device(), std::ssize(of_rule), "fixed on links");
      fixed.kernel->launch({count, time, internal::in(fixed.places_on_links), internal::out(results), count});
      std::ranges::copy(results.read(), of_rule.begin());
    }
    return values;
  }

  void prepare_functions() {
    std::optional<std::vector<double>> all;
    for (Fixed& fixed : rules) {
      if (!fixed.rule.function || fixed.kernel) continue;
      if (!all) all = space.coordinates();
      std::vector<double> coordinates;
      for (Size d = 0; d < space.dimension(); ++d) {
        for (const Index node : fixed.nodes.read()) coordinates.push_back((*all)[d * space.nodes() + node]);
      }
      fixed.coordinates = {space.runtime().device(), coordinates, "fixed nodes"};
      fixed.kernel.emplace(*fixed.rule.function,
                           internal::PointFunction::Sizes{space.dimension(), component_count(fixed.rule)});
      fixed.kernel->set_inputs([&](const auto& field) { return field.at_nodes(space, fixed.nodes.read()); });
    }
  }
};

Constraints::Constraints(const Space& space) : state_(std::make_shared<State>(space)) {
  for (const NamedSpace& field : space.fields()) state_->of_fields.emplace(field.name, Constraints(field.space));
  if (!space.turns()) return;
  state_->links.emplace(space);
  state_->list_entries();
}

Constraints Constraints::of(const std::string& field) const {
  space().field(field);
  return state_->of_fields.at(field);
}

Constraints& Constraints::fix(const std::string& group, double value, int component) {
  state_->add({group, component, value});
  return *this;
}

Constraints& Constraints::fix(const std::string& group, const QFunction& value, int component) {
  state_->add({group, component, 0, value});
  return *this;
}

void Constraints::impose(Vector& u, double time) const {
  internal::require_same_size("fixing values", u.size(), space().size());
  if (!space().has_fields() && !state_->rules.empty()) impose_at(internal::inout(u), time);
  for (const auto& [name, field] : state_->of_fields)
    field.impose_at(internal::inout(u) + space().start_of(name), time);
  if (state_->links) state_->checked().links->impose(state_->values_on_links(time), state_->entries_off_links, u);
}

void Constraints::impose_at(double* values, double time) const {
  state_->checked().prepare_functions();
  const Size stride = space().nodes();
  for (State::Fixed& fixed : state_->rules) {
    double* first = values + state_->first_component(fixed.rule) * stride;
    const Index* nodes = internal::in(fixed.nodes);
    if (fixed.kernel) {
      fixed.kernel->launch({fixed.nodes.size(), time, internal::in(fixed.coordinates), first, stride, nodes});
      continue;
    }
    for (Size c = 0; c < state_->component_count(fixed.rule); ++c) {
      internal::for_each(space().runtime(), fixed.nodes.size(),
                         kernel::FillEntries<double>{nodes, fixed.rule.number, first + c * stride});
    }
  }
}

template <class T>
void Constraints::fill(BasicVector<T>& values, double value) const {
  internal::require_same_size("fixing values", values.size(), space().size());
  const auto fill_from = [&](Size start, State& state) {
    const Array<Index>& entries = state.checked().device_entries;
    internal::for_each(
        values.runtime(), entries.size(),
        kernel::FillEntries<T>{internal::in(entries), static_cast<T>(value), internal::inout(values) + start});
  };
  fill_from(0, *state_);
  for (const auto& [name, field] : state_->of_fields) fill_from(space().start_of(name), *field.state_);
}
template void Constraints::fill(Vector&, double) const;
template void Constraints::fill(FloatVector&, double) const;

bool Constraints::depends_on(const Parameter& parameter) const {
  const auto has_it = [&](const State::Fixed& fixed) {
    return fixed.rule.function && fixed.rule.function->depends_on(parameter);
  };
  return std::ranges::any_of(state_->rules, has_it) ||
         std::ranges::any_of(state_->of_fields, [&](const auto& field) { return field.second.depends_on(parameter); });
}

Vector Constraints::derivative(const Parameter& parameter, double time) const {
  Vector slopes = space().vector("derivative");
  for (const auto& [name, field] : state_->of_fields) space().insert(field.derivative(parameter, time), name, slopes);
  if (space().has_fields() || !depends_on(parameter)) return slopes;
  // Rules that do not depend on it still override those before them.
  const Constraints of_slopes(space());
  for (const State::Fixed& fixed : state_->rules) {
    const auto& [group, component, number, function] = fixed.rule;
    const bool varies = function && function->depends_on(parameter);
    of_slopes.state_->add(
        {group, component, 0, varies ? std::optional(function->derivative(parameter)) : std::nullopt});
  }
  of_slopes.impose(slopes, time);
  return slopes;
}

Constraints Constraints::on(const Space& other) const {
  if (space().has_fields())
    throw InputError("The constraints of several fields move one by one: constraints.of(NAME).");
  Constraints result(other);
  for (const State::Fixed& fixed : state_->rules) result.state_->add(fixed.rule);
  return result;
}

std::vector<std::string> Constraints::groups(int component) const {
  std::vector<std::string> names;
  for (const State::Fixed& fixed : state_->rules) {
    if (fixed.rule.component == component || fixed.rule.component == all_components) names.push_back(fixed.rule.group);
  }
  return names;
}

const Space& Constraints::space() const { return state_->space; }

std::span<const Index> Constraints::fixed() const {
  if (space().has_fields()) state_->entries.clear();
  for (const NamedSpace& field : space().fields()) {
    const auto start = static_cast<Index>(space().start_of(field.name));
    const Constraints part = of(field.name);
    for (const Index entry : part.fixed()) state_->entries.push_back(start + entry);
  }
  return state_->checked().entries;
}

GlobalIndex Constraints::global_count() const {
  GlobalIndex count = state_->global_count;
  for (const auto& [name, field] : state_->of_fields) count += field.global_count();
  return count;
}

}  // namespace kiln
