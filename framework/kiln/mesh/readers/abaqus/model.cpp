#include "kiln/mesh/readers/abaqus/model.hpp"

#include <algorithm>

#include "kiln/mesh/readers/file_text.hpp"

namespace kiln::internal::abaqus {

// Sets may hold other sets, and the same one many times, so repeats must not pile up.
void Set::add(Index member) {
  constexpr std::size_t few = 1024;
  if (members.size() > 2 * tidied + few) tidy();
  members.push_back(member);
}

void Set::tidy() {
  if (tidied == members.size()) return;
  if (!std::ranges::is_sorted(members)) std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  tidied = members.size();
}

const std::string& Model::spelling(const std::string& name) {
  return spellings.try_emplace(upper_case(name), name).first->second;
}

Set& Model::set(Item item, const std::string& name) {
  const auto [found, is_new] = sets[item].try_emplace(upper_case(name), Set{spelling(name)});
  if (is_new) sets_in_order[item].push_back(&found->second);
  return found->second;
}

Set* Model::find_set(Item item, const std::string& name) {
  const auto found = sets[item].find(upper_case(name));
  return found == sets[item].end() ? nullptr : &found->second;
}

}  // namespace kiln::internal::abaqus
