// The syntax of Abaqus input: keyword lines with parameters, each followed by lines of data.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/index.hpp"

namespace kiln::internal::abaqus {

/// A keyword and its data. Views are into the Input's text, which is how errors find their file and line.
struct Card {
  bool has(const std::string& parameter) const { return parameters.contains(parameter); }
  /// Empty if it is not given.
  std::string value(const std::string& parameter) const { return has(parameter) ? parameters.at(parameter) : ""; }
  Size data_bytes() const;

  std::string keyword;                            ///< In capitals, without its star or spaces.
  std::map<std::string, std::string> parameters;  ///< Their names likewise. Values are as typed, without quotes.
  std::string_view line;
  std::vector<std::string_view> data;  ///< Runs of lines, which comments and includes interrupt.
};

/// Keywords and the names of parameters are the same in any case, and with or without spaces.
std::string plain_word(std::string_view text);

/// What lies between a line's commas, without the spaces round it. Empty fields at the line's end are dropped.
using Fields = std::span<const std::string_view>;

/// Calls visit for each line of data that has a field.
void for_each_line(const Card& card, const std::function<void(Fields)>& visit);

/// Nothing if the field is no whole number.
std::optional<Size> as_integer(std::string_view field);

/// An input file and those that it includes.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  const std::vector<Card>& cards() const { return cards_; }
  std::vector<std::filesystem::path> files() const;

  /// `what` names the field in an error.
  Size integer(std::string_view field, std::string_view what) const;
  /// The n-th field, or 0 if it is empty or the line ends before it.
  double real(Fields fields, std::size_t n, std::string_view what) const;
  std::string required(const Card& card, const std::string& parameter) const;

  /// "part.inp:12", of any piece of the text.
  std::string position(std::string_view piece) const;

  template <class... Values>
  [[noreturn]] void fail(std::string_view piece, fmt::format_string<Values...> text, Values&&... values) const {
    throw InputError("{}: {}", position(piece), fmt::format(text, std::forward<Values>(values)...));
  }

 private:
  void scan(std::string_view text);
  void include(const Card& card);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, std::string> texts_;
  std::vector<Card> cards_;
  int depth_ = 0, includes_ = 0;
};

}  // namespace kiln::internal::abaqus
