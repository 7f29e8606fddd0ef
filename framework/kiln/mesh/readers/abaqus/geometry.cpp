#include "kiln/mesh/readers/abaqus/geometry.hpp"

#include <algorithm>

#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::abaqus {
namespace {

Scope empty_scope(const Instance& instance) {
  Size bytes = 0;
  for (const Card* card : instance.cards) bytes += card->data_bytes();
  return {instance.name.empty() ? "" : instance.name + ".", NodeTable(bytes), TagTable(bytes)};
}

class GeometryReader {
 public:
  GeometryReader(const Input& input, const Instance& instance, Model& model)
      : input_(input),
        instance_(instance),
        model_(model),
        scope_(model.scopes.emplace(upper_case(instance.name), empty_scope(instance)).first->second) {}

  // Elements may come before their nodes.
  void read() {
    Eigen::Isometry3d system = Eigen::Isometry3d::Identity();
    for (const Card* card : instance_.cards) {
      if (card->keyword == "SYSTEM") system = coordinate_system(input_, *card);
      if (card->keyword == "NODE") read_nodes(*card, instance_.placement * system);
    }
    for (const Card* card : instance_.cards) {
      if (card->keyword == "ELEMENT") read_elements(*card);
    }
    for (std::vector<Size>& tags : scope_.tags) std::ranges::sort(tags);
  }

 private:
  // Adds the place in the text to an error of the work.
  auto at(std::string_view piece, const auto& work) const {
    try {
      return work();
    } catch (const InputError& fault) {
      input_.fail(piece, "{}", fault.what());
    }
  }

  Set* set_of(const Card& card, Item item, const std::string& parameter) {
    return card.has(parameter) ? &model_.set(item, scope_.prefix + input_.required(card, parameter)) : nullptr;
  }

  void read_nodes(const Card& card, const Eigen::Isometry3d& placement) {
    if (card.has("SYSTEM") && upper_case(card.value("SYSTEM")) != "R") {
      input_.fail(card.line, "Kiln reads nodes only in rectangular coordinates.");
    }
    Set* set = set_of(card, node, "NSET");
    for_each_line(card, [&](Fields fields) {
      const Size tag = input_.integer(fields[0], "a node's number");
      // A normal may follow the coordinates.
      if (fields.size() > 7) input_.fail(fields[0], "Node {} has {} numbers after it.", tag, fields.size() - 1);
      Place place{};
      for (std::size_t d = 0; d < 3; ++d) place[d] = input_.real(fields, 1 + d, "a coordinate");
      const Index index = at(fields[0], [&] {
        require_usable_place(tag, place);
        Eigen::Map<Eigen::Vector3d>(place.data()) = placement * Eigen::Vector3d(place.data());
        return scope_.nodes.add(tag, place, model_.file.nodes);
      });
      scope_.tags[node].push_back(tag);
      if (set != nullptr) set->add(index);
    });
  }

  void begin_element(Size tag, std::string_view field, ElementPlace place, Set* set) {
    if (scope_.elements.find(tag) != TagTable::absent) input_.fail(field, "Element {} is listed twice.", tag);
    const auto index = static_cast<Index>(model_.elements.size());
    if (index == most_file_nodes) input_.fail(field, "There are too many elements.");
    scope_.elements.set(tag, index);
    scope_.tags[element].push_back(tag);
    model_.elements.push_back(place);
    if (set != nullptr) set->add(index);
  }

  void read_elements(const Card& card) {
    const std::string name = input_.required(card, "TYPE");
    const ElementKind kind = at(card.line, [&] { return element_kind(name); });
    Set* set = set_of(card, element, "ELSET");
    if (kind.type == nullptr) {
      for_each_line(card, [&](Fields fields) {
        begin_element(input_.integer(fields[0], "an element's number"), fields[0], Model::left_out, set);
      });
      return;
    }
    ElementBlock block{kind.type};
    const std::size_t nodes = kind.type->nodes.size();
    std::string_view start;  // Of the latest element, whose nodes may go on over several lines.
    const auto lacking = [&] { return block.tags.size() * nodes - block.nodes.size(); };
    const auto miscounted = [&](std::string_view amount) {
      input_.fail(start, "Element {} has {} nodes than the {} of a {}.", block.tags.back(), amount, nodes, name);
    };
    for_each_line(card, [&](Fields fields) {
      const bool is_first_line = lacking() == 0;
      if (is_first_line) {
        start = fields[0];
        const Size tag = input_.integer(start, "an element's number");
        begin_element(tag, start, {static_cast<int>(model_.kinds.size()), block.size()}, set);
        block.tags.push_back(tag);
        fields = fields.subspan(1);
      }
      // A beam may name one more node, for its orientation.
      if (block.dimension() == 1 && fields.size() == nodes + 1 && is_first_line) fields = fields.first(nodes);
      if (fields.size() > lacking()) miscounted(is_first_line ? "more" : "fewer or more");
      for (const std::string_view field : fields) block.nodes.push_back(find_node(field, block.tags.back()));
    });
    if (lacking() > 0) miscounted("fewer");
    if (block.size() == 0) return;
    // A curved line has its middle node between its ends.
    for (Size n = 0; block.dimension() == 1 && nodes == 3 && n < std::ssize(block.nodes); n += 3) {
      std::swap(block.nodes[n + 1], block.nodes[n + 2]);
    }
    model_.kinds.push_back(kind);
    model_.file.blocks.push_back(std::move(block));
  }

  Index find_node(std::string_view field, Size of_element) const {
    const Size tag = input_.integer(field, "a node's number");
    const Index index = scope_.nodes.find(tag);
    if (index < 0) input_.fail(field, "Element {} has node {}, which the file has not listed.", of_element, tag);
    return index;
  }

  const Input& input_;
  const Instance& instance_;
  Model& model_;
  Scope& scope_;
};

}  // namespace

void read_geometry(const Input& input, const Instance& instance, Model& model) {
  GeometryReader(input, instance, model).read();
}

}  // namespace kiln::internal::abaqus
