#include "kiln/mesh/readers/abaqus/sets.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "kiln/mesh/readers/file_text.hpp"
#include "kiln/mesh/readers/sets/groups.hpp"
#include "kiln/mesh/readers/sets/incidence.hpp"
#include "kiln/mesh/readers/sets/node_sets.hpp"

namespace kiln::internal::abaqus {
namespace {

constexpr std::array item_names{"node", "element"};

std::string unquoted(std::string_view field) {
  std::string name(field);
  std::erase(name, '"');
  return name;
}

class SetReader {
 public:
  SetReader(const Input& input, Model& model, const Log& log)
      : input_(input), model_(model), log_(log), dimension_(model.file.dimension()) {}

  // Node sets may be made from element sets, and surfaces from both.
  void read(const Instance& instance) {
    const Scope& scope = model_.scopes.at(upper_case(instance.name));
    for (const std::string_view keyword : {"ELSET", "NSET", "SURFACE"}) {
      for (const Card* card : instance.cards) {
        if (card->keyword != keyword) continue;
        keyword == "SURFACE" ? read_surface(*card, scope) : read_set(*card, keyword == "NSET" ? node : element, scope);
      }
    }
  }

  // An instance is a region, unless the file has its own set of that name.
  void add_region(const Instance& instance) {
    if (instance.name.empty() || model_.find_set(element, instance.name) != nullptr) return;
    const Scope& scope = model_.scopes.at(upper_case(instance.name));
    Set& whole = model_.set(element, instance.name);
    for (const Size tag : scope.tags[element]) whole.add(scope.elements.find(tag));
  }

  // Sets have no numbers, so they get them in this order: element sets, surfaces, node sets.
  void make_groups() {
    for (Set* set : model_.sets_in_order[element]) {
      if (set->is_internal && set->is_in_surface) continue;
      set->tidy();
      GroupBuilder builder(model_.file, {set->name, next_number()});
      for (const Index member : set->members) {
        if (model_.elements[member] != Model::left_out) builder.add(model_.elements[member]);
      }
    }
    for (const auto& [key, surface] : surfaces_) {
      GroupBuilder builder(model_.file, {surface.name, next_number()});
      if (surface.faces.empty()) builder.add_empty(dimension_ - 1);
      for (const auto& [place, face] : surface.faces) face->empty() ? builder.add(place) : builder.add(place, *face);
    }
    std::vector<NodeSet> node_sets;
    for (Set* set : model_.sets_in_order[node]) {
      node_sets.push_back({set->name, next_number(), std::move(set->members)});
    }
    for (auto& [key, set] : node_surfaces_) node_sets.push_back({set.name, next_number(), std::move(set.members)});
    incidence_.reset();
    add_node_sets(model_.file, std::move(node_sets), log_);
  }

 private:
  struct Surface {
    std::string name;
    std::set<std::pair<ElementPlace, const std::vector<int>*>> faces;
  };

  // A deck that names the set "2" must not find another by that number.
  int next_number() {
    do ++number_;
    while (model_.spellings.contains(std::to_string(number_)));
    return number_;
  }

  const Scope* find_scope(const std::string& instance) const {
    const auto found = model_.scopes.find(upper_case(instance));
    return found == model_.scopes.end() ? nullptr : &found->second;
  }

  // What a field names: a number or a set, perhaps after an instance's name and a dot.
  std::vector<Index> named(std::string_view field, Item item, const Scope& scope) {
    const Scope* owner = &scope;
    std::optional<Size> tag = as_integer(field);
    if (!tag) {
      const std::string name = unquoted(field);
      if (Set* set = model_.find_set(item, scope.prefix + name)) {
        set->tidy();
        return set->members;
      }
      const std::size_t dot = name.rfind('.');
      if (dot != std::string::npos) tag = as_integer(std::string_view(name).substr(dot + 1));
      owner = find_scope(name.substr(0, dot));
      if (!tag || owner == nullptr)
        input_.fail(field, "There is no {} set {} before this.", item_names[item], quote(field));
    }
    if (const Index index = owner->table(item).find(*tag); index != TagTable::absent) return {index};
    if (undefined_.empty()) undefined_ = field;
    return {};
  }

  // The solvers pass over numbers that are not defined.
  void warn_of_undefined(Item item, const std::string& name) {
    if (undefined_.empty()) return;
    constexpr int most_warnings = 10;
    if (++warnings_ <= most_warnings) {
      log_.warning("{}: '{}' lists {}s that the file does not define, such as {}. They are left out.",
                   input_.position(undefined_), name, item_names[item], undefined_);
    }
    undefined_ = {};
  }

  // A range may have gaps, and be far longer than the file.
  void generate(Fields fields, Item item, const Scope& scope, Set& set) const {
    if (fields.size() < 2 || fields.size() > 3)
      input_.fail(fields[0], "Expected a first number, a last one and a step.");
    const Size first = input_.integer(fields[0], "the first number"),
               last = input_.integer(fields[1], "the last number");
    const Size step = fields.size() == 3 ? input_.integer(fields[2], "a step") : 1;
    if (step == 0 || last < first) input_.fail(fields[0], "Steps of {} do not lead from {} to {}.", step, first, last);
    const std::vector<Size>& tags = scope.tags[item];
    for (auto at = std::ranges::lower_bound(tags, first); at != tags.end() && *at <= last;) {
      const Size beyond = (*at - first) % step;
      if (beyond == 0) set.add(scope.table(item).find(*at));
      if (step - beyond > last - *at) break;
      at = step == 1 ? at + 1 : std::lower_bound(at, tags.end(), *at + (step - beyond));
    }
  }

  void add_nodes_of(const std::vector<Index>& elements, Set& set) const {
    for (const Index member : elements) {
      const ElementPlace place = model_.elements[member];
      if (place == Model::left_out) continue;
      for (const Index index : model_.file.blocks[place.block].nodes_of(place.element)) set.add(index);
    }
  }

  void read_set(const Card& card, Item item, const Scope& home) {
    Set& set = model_.set(item, home.prefix + input_.required(card, card.keyword));
    set.is_internal |= card.has("INTERNAL");
    const Scope* scope = card.has("INSTANCE") ? find_scope(card.value("INSTANCE")) : &home;
    if (scope == nullptr) input_.fail(card.line, "There is no instance {}.", quote(card.value("INSTANCE")));
    const bool is_of_elements = item == node && card.has("ELSET");
    if (is_of_elements) {
      const Set* elements = model_.find_set(element, scope->prefix + input_.required(card, "ELSET"));
      if (elements == nullptr) input_.fail(card.line, "There is no element set {}.", quote(card.value("ELSET")));
      add_nodes_of(elements->members, set);
    }
    for_each_line(card, [&](Fields fields) {
      if (card.has("GENERATE")) return generate(fields, item, *scope, set);
      for (const std::string_view field : fields) {
        if (field.empty()) continue;
        for (const Index member : named(field, item, *scope)) set.add(member);
      }
    });
    warn_of_undefined(item, set.name);
  }

  // Without a label, they are the free faces of a body's element, or else the element itself.
  void add_faces(ElementPlace place, Fields fields, Surface& surface) {
    const ReferenceCell& shape = model_.file.shape_of(place);
    std::string label = fields.size() > 1 ? upper_case(fields[1]) : "";
    if (label.empty() && shape.dimension == dimension_) {
      if (!incidence_) incidence_.emplace(model_.file);
      for (const std::vector<int>& side : shape.sides()) {
        if (incidence_->is_outer(place, side)) surface.faces.emplace(place, &side);
      }
      return;
    }
    const std::vector<int>* face = face_of(model_.kinds[place.block], label.empty() ? "SPOS" : label);
    if (face == nullptr) input_.fail(fields[1], "Kiln knows no face {} of {}.", quote(fields[1]), shape.plural);
    surface.faces.emplace(place, face);
  }

  void read_surface(const Card& card, const Scope& scope) {
    const std::string name = model_.spelling(scope.prefix + input_.required(card, "NAME"));
    const std::string type = upper_case(card.value("TYPE"));
    const Item item = type == "NODE" ? node : element;
    if ((item == element && !type.empty() && type != "ELEMENT") || card.has("COMBINE") || card.has("CROP")) {
      log_.notice("{}: the surface '{}' is no list of faces or nodes, and is left out.", model_.file.name, name);
      return;
    }
    for_each_line(card, [&](Fields fields) {
      if (fields[0].empty()) input_.fail(fields[0], "Expected the number or the set of some {}s.", item_names[item]);
      const std::vector<Index> members = named(fields[0], item, scope);
      if (item == node) {
        Set& set = node_surfaces_.try_emplace(upper_case(name), Set{name}).first->second;
        for (const Index member : members) set.add(member);
        return;
      }
      if (Set* set = model_.find_set(element, scope.prefix + unquoted(fields[0]))) set->is_in_surface = true;
      Surface& surface = surfaces_.try_emplace(upper_case(name), Surface{name}).first->second;
      for (const Index member : members) {
        if (model_.elements[member] != Model::left_out) add_faces(model_.elements[member], fields, surface);
      }
    });
    warn_of_undefined(item, name);
  }

  const Input& input_;
  Model& model_;
  const Log& log_;
  int dimension_, number_ = 0, warnings_ = 0;
  std::optional<Incidence> incidence_;
  std::map<std::string, Surface> surfaces_;  // By name in capitals.
  std::map<std::string, Set> node_surfaces_;
  std::string_view undefined_;  // The first number of the latest card that names nothing.
};

}  // namespace

void read_sets(const Input& input, const std::vector<Instance>& instances, Model& model, const Log& log) {
  SetReader reader(input, model, log);
  for (const Instance& instance : instances) reader.read(instance);
  for (const Instance& instance : instances) reader.add_region(instance);
  reader.make_groups();
}

}  // namespace kiln::internal::abaqus
