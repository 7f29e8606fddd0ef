#include "kiln/space/field_names.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "kiln/core/error.hpp"

namespace kiln::internal {
namespace {

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator "
    "or or_eq private protected public register reinterpret_cast requires return short signed sizeof static "
    "static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename union "
    "unsigned using virtual void volatile while xor xor_eq ";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_identifier(const std::string& name) {
  const auto may_follow = [](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, may_follow);
}

}  // namespace

void check_field_names(const std::vector<std::string>& names) {
  std::map<std::string, std::string> owners{{"x", "the position"},
                                            {"t", "the time"},
                                            {"dt", "the step"},
                                            {"normal", "the normal"},
                                            {"element_volume", "the element's volume"}};
  for (const std::string& name : names) {
    if (!is_identifier(name)) {
      throw InputError("'{}' cannot name a field. Use a letter from A to Z, and then letters, digits and '_'.", name);
    }
    if (keywords.find(" " + name + " ") != std::string_view::npos) {
      throw InputError("'{}' cannot name a field, since it is a word of C++.", name);
    }
    for (const std::string& member : members_for(name)) {
      if (const auto [earlier, is_new] = owners.emplace(member, "the field '" + name + "'"); !is_new) {
        throw InputError("'{}' cannot name a field, since at.{} belongs to {}.", name, member, earlier->second);
      }
    }
  }
}

}  // namespace kiln::internal
