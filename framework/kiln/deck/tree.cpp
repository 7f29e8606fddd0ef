#include "kiln/deck/tree.hpp"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/spelling.hpp"

namespace kiln::internal {
namespace {

using Kind = DeckNode::Kind;

// Builds the tree from the parser's events, which show what yaml-cpp's own nodes hide: repeated keys and aliases.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string file, bool has_lines) : file_(std::move(file)), has_lines_(has_lines) {}

  DeckNode take_root() { return std::move(root_); }
  int line_of(const YAML::Mark& mark) const { return has_lines_ ? std::max(mark.line, 0) + 1 : 0; }

  [[noreturn]] void fail(int line, const std::string& cause) const {
    throw InputError("{}: {}", deck_place(file_, line), cause);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a character that it cannot place, yaml-cpp starts one empty document after another, for ever.
    if (mark.pos == document_start_) fail(line_of(mark), "this is not valid YAML: a character is out of place.");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.line = line_of(mark)}, anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(line_of(mark), "an alias cannot stand inside the value that it names.");
    add(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const bool is_bare_in_flow = tag == "?" && !open_.empty() && open_.back().is_flow;
    if (is_bare_in_flow && std::ranges::count(text, '(') > std::ranges::count(text, ')')) {
      fail(line_of(mark), fmt::format("'{}' lacks a ')'. Inside {{}} and [] a comma ends a value, so put quotes round "
                                      "an expression with commas.",
                                      text));
    }
    // A number is stored with an ASCII minus sign. Any other text stays as typed.
    const std::string plain = plain_spelling(text);
    add({.kind = Kind::scalar, .text = parse_number(plain) ? plain : text, .line = line_of(mark)}, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Kind::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Kind::map, mark, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // A list or map whose end has not been read yet.
  struct Open {
    DeckNode node;
    YAML::anchor_t anchor;
    bool is_flow;
    std::optional<DeckNode> key;       // Read, but still without its value.
    std::map<std::string, int> lines;  // The line of each key so far.
    std::vector<DeckNode> merged;      // The maps that "<<" names.
  };

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    const DeckNode node{.kind = kind, .line = line_of(mark)};
    count_against_limits(node, std::ssize(open_));
    open_.push_back({node, anchor, style == YAML::EmitterStyle::Flow});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const DeckNode& map : done.merged) {
      if (map.kind != Kind::map) fail(map.line, "'<<' takes keys and values, or a list of such.");
      for (const DeckNode& entry : map.children) {
        if (done.lines.emplace(entry.key, entry.line).second) done.node.children.push_back(entry);
      }
    }
    place(std::move(done.node), done.anchor);
  }

  // A value counts again each time that an alias repeats it, since a short deck can expand without bound.
  void count_against_limits(const DeckNode& node, Size depth) {
    if (depth > max_deck_depth) fail(node.line, fmt::format("values may be nested at most {} deep.", max_deck_depth));
    bytes_ += std::ssize(node.text) + std::ssize(node.key);
    if (++values_ > max_deck_values || bytes_ > 2 * max_deck_bytes) {
      fail(node.line, fmt::format("with its aliases expanded, a deck may have at most {} values and {} of text.",
                                  format_count(max_deck_values), format_bytes(2 * max_deck_bytes)));
    }
    for (const DeckNode& child : node.children) count_against_limits(child, depth + 1);
  }

  void add(DeckNode node, YAML::anchor_t anchor) {
    count_against_limits(node, std::ssize(open_));
    place(std::move(node), anchor);
  }

  void place(DeckNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (node.kind == Kind::empty) return;
      if (root_.kind != Kind::empty) fail(node.line, "a second YAML document starts here, but a deck is only one.");
      root_ = std::move(node);
    } else if (Open& parent = open_.back(); parent.node.kind == Kind::list) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    } else {
      if (node.kind != Kind::scalar) fail(node.line, "a key is missing here, or is not a plain name.");
      parent.key = std::move(node);
    }
  }

  void add_entry(Open& map, const DeckNode& key, DeckNode value) const {
    if (map.is_flow && value.kind == Kind::empty) {
      fail(key.line, fmt::format("'{}' has no value. Inside {{}} write 'key: value' with a space, and write numbers "
                                 "with a decimal point and no commas.",
                                 key.text));
    }
    if (const auto [first, is_new] = map.lines.emplace(key.text, key.line); !is_new) {
      const std::string where = has_lines_ ? fmt::format(": it first stands on line {}", first->second) : "";
      fail(key.line, fmt::format("the key '{}' is repeated{}.", key.text, where));
    }
    value.key = key.text;
    value.line = key.line;
    if (key.text != "<<") {
      map.node.children.push_back(std::move(value));
    } else {
      map.merged = value.kind == Kind::list ? value.children : std::vector{value};
    }
  }

  std::string file_;
  bool has_lines_;
  DeckNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, DeckNode> anchors_;
  Size values_ = 0, bytes_ = 0;
  int document_start_ = -1;
};

void emit(YAML::Emitter& out, const DeckNode& node, bool on_one_line) {
  if (node.kind == Kind::empty) {
    out << YAML::Null;
  } else if (node.kind == Kind::scalar) {
    // Unquoted, a curly quote at the start would read back as YAML's own.
    const bool needs_quotes =
        node.text.find_first_of("(,\n") != std::string::npos || plain_spelling(node.text).find_first_of("'\"") == 0;
    out << (needs_quotes ? YAML::DoubleQuoted : YAML::Auto) << node.text;
  } else {
    const bool is_map = node.kind == Kind::map;
    out << (on_one_line || !is_map ? YAML::Flow : YAML::Block) << (is_map ? YAML::BeginMap : YAML::BeginSeq);
    for (const DeckNode& child : node.children) {
      if (is_map) emit(out, {.kind = Kind::scalar, .text = child.key}, true);
      emit(out, child, on_one_line);
    }
    out << (is_map ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

const DeckNode* DeckNode::find(std::string_view name) const {
  const auto plain_key = [](const DeckNode& child) { return plain_spelling(child.key); };
  auto found = std::ranges::find(children, name, &DeckNode::key);
  if (found == children.end()) found = std::ranges::find(children, plain_spelling(name), plain_key);
  return kind != Kind::map || found == children.end() ? nullptr : &*found;
}

std::string deck_place(const std::string& file, int line) {
  return line == 0 ? file + " (--set)" : fmt::format("{}:{}", file, line);
}

DeckNode parse_yaml(const std::string& text, const std::string& file, bool has_lines) {
  TreeBuilder builder(file, has_lines);
  // Trailing line ends are cut off, because with them yaml-cpp accepts a quote that is never closed.
  std::istringstream stream(text.substr(0, text.find_last_not_of(" \n") + 1));
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) continue;
  } catch (const YAML::Exception& error) {
    builder.fail(builder.line_of(error.mark),
                 fmt::format("this is not valid YAML: {}. Check the indentation, brackets and quotes.", error.msg));
  }
  return builder.take_root();
}

std::string write_yaml(const DeckNode& node, bool on_one_line) {
  YAML::Emitter out;
  emit(out, node, on_one_line);
  return out.c_str();
}

}  // namespace kiln::internal
