#include "kiln/deck/value.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/core/typography.hpp"
#include "kiln/deck/spelling.hpp"
#include "kiln/deck/tree.hpp"

namespace kiln {
namespace {

using Kind = internal::DeckNode::Kind;

std::string describe(const internal::DeckNode& node) {
  if (node.kind == Kind::scalar) return fmt::format("'{}'", node.text);
  return node.kind == Kind::list ? "a list" : node.kind == Kind::map ? "keys and values" : "nothing";
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

DeckValue::DeckValue(std::shared_ptr<const Node> root, std::string file)
    : node_(std::move(root)), file_(std::move(file)), line_(std::max(node_->line, 1)) {}

DeckValue DeckValue::child(const Node* node, const std::string& name) const {
  DeckValue result = *this;
  result.node_ = {node_, node};
  result.key_ = name;
  result.key_path_ += key_path_.empty() ? name : "." + name;
  if (node != nullptr) result.line_ = node->line;
  return result;
}

const DeckValue::Node& DeckValue::present() const {
  if (!node_) fail("this key is missing.");
  return *node_;
}

bool DeckValue::is_list() const { return node_ && node_->kind == Kind::list; }
bool DeckValue::is_map() const { return node_ && node_->kind == Kind::map; }
const std::string& DeckValue::key() const { return key_; }

std::string DeckValue::where() const {
  return internal::deck_place(file_, line_) + (key_path_.empty() ? "" : ": " + key_path_);
}

DeckValue DeckValue::operator[](const std::string& name) const {
  if (!is_map()) entries();
  return child(node_ ? node_->find(name) : nullptr, name);
}

std::vector<DeckValue> DeckValue::entries() const {
  if (!node_ || node_->kind == Kind::empty) return {};
  if (!is_map()) fail("expected keys and values, as in {{key: value}}, but found {}.", describe(*node_));
  std::vector<DeckValue> values;
  values.reserve(node_->children.size());
  for (const Node& entry : node_->children) values.push_back(child(&entry, entry.key));
  return values;
}

DeckValue DeckValue::only(const std::vector<std::string>& keys) const {
  for (const DeckValue& entry : entries()) {
    if (std::ranges::count(keys, entry.key()) == 0) entry.fail("unknown key. {}", internal::suggest(entry.key(), keys));
  }
  return *this;
}

std::vector<DeckValue> DeckValue::items() const {
  if (present().kind != Kind::list) return {*this};
  std::vector<DeckValue> values;
  values.reserve(node_->children.size());
  for (const Node& item : node_->children) values.push_back(child(&item, std::to_string(values.size())));
  return values;
}

std::vector<DeckValue> DeckValue::items(int count) const {
  std::vector<DeckValue> values = items();
  if (std::ssize(values) != count) fail("expected a list of {}, but found {}.", count, values.size());
  return values;
}

DeckValue DeckValue::otherwise(const std::string& fallback) const {
  DeckValue result = *this;
  if (!node_) result.node_ = std::make_shared<Node>(Node{.kind = Kind::scalar, .text = fallback});
  return result;
}

std::string DeckValue::text() const {
  if (present().kind != Kind::scalar) fail("expected a single value, but found {}.", describe(*node_));
  return node_->text;
}

std::string DeckValue::choice(const std::vector<std::string>& choices) const {
  if (!node_) fail("this key is missing. The choices are: {}.", internal::join(choices));
  std::string chosen = lower_case(text());
  if (std::ranges::count(choices, chosen) == 0) fail("'{}' is unknown. {}", text(), internal::suggest(chosen, choices));
  return chosen;
}

bool DeckValue::flag() const {
  const std::string word = lower_case(text());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail("expected true or false, but found '{}'.", text());
}

double DeckValue::number() const {
  if (const std::optional<double> value = internal::parse_number(text())) return *value;
  const bool has_comma = text().find(',') != std::string::npos;
  fail("expected a finite number{}, but found '{}'.", has_comma ? " with a decimal point and no commas" : "", text());
}

Size DeckValue::integer(Size least, Size most) const {
  const std::optional<double> value = internal::parse_number(text());
  if (!value || *value != std::floor(*value) || *value < least || *value > most) {
    fail("expected a whole number from {} to {}, but found '{}'.", least, internal::format_count(most), text());
  }
  return static_cast<Size>(*value);
}

std::filesystem::path DeckValue::path() const {
  if (text().empty()) fail("expected the name of a file.");
  const std::filesystem::path folder = std::filesystem::path(file_).parent_path();
  const std::filesystem::path typed = folder / text(), plain = folder / internal::plain_spelling(text());
  // An editor may have curled the quotes of a name that has straight ones on the disk.
  std::error_code ignored;
  return !std::filesystem::exists(typed, ignored) && std::filesystem::exists(plain, ignored) ? plain : typed;
}

std::string DeckValue::yaml() const { return internal::write_yaml(present(), true); }

}  // namespace kiln
