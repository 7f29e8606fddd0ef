#include "kiln/deck/deck.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/spelling.hpp"
#include "kiln/deck/tree.hpp"

namespace kiln {
namespace {

using internal::DeckNode;
using Kind = DeckNode::Kind;

// The first key of a path. A key that the map has already may hold dots itself, as those of a sweep do.
std::string first_key(const DeckNode& map, const std::string& path) {
  for (const DeckNode& entry : map.children) {
    if (map.kind == Kind::map && (path == entry.key || path.starts_with(entry.key + "."))) return entry.key;
  }
  return map.key == "sweep" ? path : path.substr(0, path.find('.'));
}

std::vector<DeckNode>::iterator find_or_add(DeckNode& parent, const std::string& key) {
  std::vector<DeckNode>& children = parent.children;
  if (parent.kind == Kind::list) {
    for (std::size_t item = 0; item < children.size(); ++item) {
      if (key == std::to_string(item)) return children.begin() + item;
    }
    throw InputError("'{}' is a list of {}, numbered from 0, and has no '{}'.", parent.key, children.size(), key);
  }
  if (key.empty()) throw InputError("the key path has an empty part.");
  if (parent.kind == Kind::scalar) throw InputError("'{}' is a single value, and has no '{}'.", parent.key, key);
  parent.kind = Kind::map;
  const DeckNode* found = parent.find(key);
  if (found == nullptr) return children.insert(children.end(), {.key = key});
  return children.begin() + (found - children.data());
}

void assign(DeckNode& parent, const std::string& path, DeckNode value) {
  const std::string key = first_key(parent, path);
  if (value.kind == Kind::empty && parent.kind != Kind::list && parent.find(key) == nullptr) return;
  const auto child = find_or_add(parent, key);
  if (key != path) {
    assign(*child, path.substr(key.size() + 1), std::move(value));
  } else if (value.kind == Kind::empty) {
    parent.children.erase(child);
  } else {
    value.key = child->key;
    *child = std::move(value);
  }
}

bool is_same_scalar(const DeckValue& a, const DeckValue& b) {
  const std::optional<double> number = internal::parse_number(a.yaml());
  if (number) return number == internal::parse_number(b.yaml());
  return internal::plain_spelling(a.yaml()) == internal::plain_spelling(b.yaml());
}

void compare(const DeckValue& before, const DeckValue& after, const std::string& path,
             std::vector<DeckDifference>& found) {
  const std::string prefix = path.empty() ? "" : path + ".";
  if (before.is_map() && after.is_map()) {
    for (const DeckValue& entry : before.entries()) compare(entry, after[entry.key()], prefix + entry.key(), found);
    for (const DeckValue& entry : after.entries()) {
      if (!before[entry.key()]) found.push_back({prefix + entry.key(), "", entry.yaml()});
    }
  } else if (before.is_list() && after.is_list() && before.items().size() == after.items().size()) {
    const std::vector<DeckValue> old_items = before.items(), new_items = after.items();
    for (std::size_t i = 0; i < old_items.size(); ++i) {
      compare(old_items[i], new_items[i], prefix + old_items[i].key(), found);
    }
  } else if (!after || !is_same_scalar(before, after)) {
    found.push_back({path, before.yaml(), after ? after.yaml() : ""});
  }
}

}  // namespace

Deck Deck::read(const Communicator& ranks, const std::filesystem::path& file) {
  return parse(internal::read_bytes(ranks, file, "deck", internal::max_deck_bytes), file);
}

Deck Deck::parse(const std::string& text, const std::filesystem::path& file) {
  if (std::ssize(text) > internal::max_deck_bytes) {
    throw InputError("{}: a deck may have at most {}.", file.string(),
                     internal::format_bytes(internal::max_deck_bytes));
  }
  auto root = std::make_shared<DeckNode>(internal::parse_yaml(internal::clean_text(text, file), file));
  const Deck deck(root, file);
  if (root->kind == Kind::empty) deck.fail("the deck is empty.");
  if (root->kind != Kind::map) deck.fail("this is not a deck: expected lines such as 'app: heat'.");
  return deck;
}

Deck Deck::with(const std::string& assignment) const {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals + 1 == assignment.size()) {
    throw InputError("--set {}: expected key.path=VALUE.", assignment);
  }
  std::string path = internal::clean_text(assignment.substr(0, equals), "--set");
  path.erase(path.find_last_not_of(' ') + 1);
  DeckNode value = internal::parse_yaml(internal::clean_text(assignment.substr(equals + 1), "--set"), file_, false);
  auto root = std::make_shared<DeckNode>(*node_);
  try {
    if (std::ranges::count(path, '.') >= internal::max_deck_depth) throw InputError("the key path is too long.");
    assign(*root, path, std::move(value));
  } catch (const InputError& error) {
    throw InputError("--set {}: {}", assignment, error.what());
  }
  return {root, file_};
}

std::string Deck::resolved() const { return internal::write_yaml(*node_, false) + "\n"; }

std::vector<DeckDifference> differences(const Deck& before, const Deck& after) {
  std::vector<DeckDifference> found;
  compare(before, after, "", found);
  return found;
}

}  // namespace kiln
