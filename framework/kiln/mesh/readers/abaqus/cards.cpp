#include "kiln/mesh/readers/abaqus/cards.hpp"

#include <algorithm>
#include <charconv>

#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::abaqus {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes a line from the text, and returns it trimmed.
std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(std::min(line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1), text.size()));
  return trimmed(line);
}

// A comma in quotes is part of a name.
void split(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  bool is_quoted = false;
  for (std::size_t begin = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != ',')) continue;
    fields.push_back(trimmed(line.substr(begin, at - begin)));
    begin = at + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

void add_parameters(Fields fields, Card& card) {
  for (const std::string_view field : fields) {
    const std::size_t sign = field.find('=');
    std::string value(sign == std::string::npos ? "" : trimmed(field.substr(sign + 1)));
    std::erase(value, '"');
    card.parameters[plain_word(field.substr(0, sign))] = value;
  }
}

// A keyword line that ends in a comma should go on in the next, but people also leave a comma before the data.
bool holds_parameters(std::string_view line) {
  const std::string first = plain_word(line.substr(0, line.find(',')));
  if (first.starts_with('*')) return false;
  return line.find('=') != std::string::npos || first == "GENERATE" || first == "INTERNAL" || first == "UNSORTED";
}

// Also takes the lines that continue it from the rest of the text.
Card read_keyword(std::string_view line, std::string_view& rest) {
  std::vector<std::string_view> fields;
  split(line, fields);
  Card card{.keyword = plain_word(fields.front().substr(1)), .line = line};
  add_parameters(Fields(fields).subspan(1), card);
  for (std::string_view ahead = rest; line.ends_with(',') && holds_parameters(line = take_line(ahead)); rest = ahead) {
    split(line, fields);
    add_parameters(fields, card);
  }
  return card;
}

template <class T>
std::optional<T> as_number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  T value{};
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return error == std::errc() && stop == field.data() + field.size() ? std::optional(value) : std::nullopt;
}

std::string found(std::string_view field) { return field.empty() ? "nothing" : quote(field); }

}  // namespace

std::string plain_word(std::string_view text) {
  std::string word = upper_case(text);
  std::erase_if(word, is_blank);
  return word;
}

Size Card::data_bytes() const {
  Size bytes = 0;
  for (const std::string_view run : data) bytes += std::ssize(run);
  return bytes;
}

void for_each_line(const Card& card, const std::function<void(Fields)>& visit) {
  std::vector<std::string_view> fields;
  for (std::string_view run : card.data) {
    while (!run.empty()) {
      split(take_line(run), fields);
      if (!fields.empty()) visit(fields);
    }
  }
}

std::optional<Size> as_integer(std::string_view field) { return as_number<Size>(field); }

// Text before the first keyword is the data of a card without one.
Input::Input(const std::filesystem::path& path) : folder_(path.parent_path()), cards_(1) {
  scan(texts_[path] = read_bytes(path));
}

void Input::scan(std::string_view text) {
  text = without_byte_order_mark(text);
  for (const char* run = text.data(); !text.empty();) {
    const std::string_view line = take_line(text);
    const bool is_data = !line.starts_with('*');
    if (is_data && !text.empty()) continue;
    cards_.back().data.emplace_back(run, is_data ? text.data() : line.data());
    if (!is_data && !line.starts_with("**")) {
      const Card card = read_keyword(line, text);
      if (card.keyword != "INCLUDE") cards_.push_back(card);
      if (card.keyword == "INCLUDE" || (card.has("INPUT") && (card.keyword == "NODE" || card.keyword == "ELEMENT"))) {
        include(card);
      }
    }
    run = text.data();
  }
}

// As for the solvers, every path starts from the folder of the main file.
void Input::include(const Card& card) {
  constexpr int deepest = 16, most = 10'000;
  if (++depth_ > deepest) fail(card.line, "Files are included more than {} deep. Does one include itself?", deepest);
  if (++includes_ > most) fail(card.line, "More than {} files are included.", most);
  std::string name = required(card, "INPUT");
  std::ranges::replace(name, '\\', '/');
  const std::filesystem::path path = folder_ / name;
  try {
    if (!texts_.contains(path)) texts_.emplace(path, read_bytes(path));
  } catch (const InputError& fault) {
    fail(card.line, "{}", fault.what());
  }
  scan(texts_.at(path));
  --depth_;
}

std::vector<std::filesystem::path> Input::files() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(texts_.size());
  for (const auto& [path, text] : texts_) paths.push_back(path);
  return paths;
}

Size Input::integer(std::string_view field, std::string_view what) const {
  const std::optional<Size> value = as_integer(field);
  if (!value || *value < 0) fail(field, "Expected {}, but found {}.", what, found(field));
  return *value;
}

double Input::real(Fields fields, std::size_t n, std::string_view what) const {
  if (n >= fields.size() || fields[n].empty()) return 0;
  std::optional<double> value = as_number<double>(fields[n]);
  if (!value) {  // Fortran also writes its exponents with a D, or with only their sign.
    std::string respelt = upper_case(fields[n]);
    std::ranges::replace(respelt, 'D', 'E');
    const std::size_t sign = respelt.find_first_of("+-", 1);
    if (sign != std::string::npos && respelt[sign - 1] != 'E') respelt.insert(sign, "E");
    value = as_number<double>(respelt);
  }
  if (!value) fail(fields[n], "Expected {}, but found {}.", what, found(fields[n]));
  return *value;
}

std::string Input::required(const Card& card, const std::string& parameter) const {
  if (card.value(parameter).empty()) fail(card.line, "*{} needs {}=.", card.keyword, parameter);
  return card.value(parameter);
}

std::string Input::position(std::string_view piece) const {
  const auto& [path, text] = *std::ranges::find_if(texts_, [&](const auto& file) {
    const char* start = file.second.data();
    return std::less_equal()(start, piece.data()) && std::less_equal()(piece.data(), start + file.second.size());
  });
  return fmt::format("{}:{}", path.string(), line_at(text, piece.data() - text.data()));
}

}  // namespace kiln::internal::abaqus
