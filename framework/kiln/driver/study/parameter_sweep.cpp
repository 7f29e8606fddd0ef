#include "kiln/driver/study/parameter_sweep.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/driver/study/resize.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {
namespace {

constexpr Size most_cases = 10'000, most_ranks = 1 << 30;
const std::string ranks_key = "ranks", size_key = "nodes_per_rank";

}  // namespace

ParameterSweep::ParameterSweep(const Deck& deck, int launched) : base_(deck.with("sweep=null")), launched_(launched) {
  if (!deck["sweep"]) deck["sweep"].fail("a study needs this, as in 'sweep: {{degree: [2, 4], mesh.refine: [0, 1]}}'.");
  for (const DeckValue& entry : deck["sweep"].entries()) {
    if (entry.is_map()) entry.fail("expected a list of values. Name a nested key with dots, as in 'mesh.refine'.");
    const std::vector<DeckValue>& values = values_.emplace_back(entry.items());
    if (values.empty()) entry.fail("expected at least one value.");
    if (size_ * std::ssize(values) > most_cases) entry.fail("a study has at most {} cases.", most_cases);
    size_ *= static_cast<int>(values.size());
    keys_.push_back(entry.key());
    for (const DeckValue& value : values) {
      if (entry.key() == ranks_key) value.integer(1, most_ranks);
      if (entry.key() == size_key && value.number() < 1) value.fail("expected at least 1.");
    }
  }
  if (!base_["output"]["fields"]) base_ = base_.with("output.fields=false");
}

std::string ParameterSweep::label(int index) const {
  std::vector<std::string> parts(keys_.size());
  for (int key = 0; key < std::ssize(keys_); ++key) parts[key] = keys_[key] + "=" + value(index, key).yaml();
  return join(parts, " ");
}

int ParameterSweep::ranks(int index) const {
  const std::optional<DeckValue> count = own_value(index, ranks_key);
  return count ? static_cast<int>(count->integer(1, most_ranks)) : launched_;
}

Deck ParameterSweep::deck(int index) const {
  Deck deck = base_;
  for (int key = 0; key < std::ssize(keys_); ++key) {
    if (keys_[key] != ranks_key && keys_[key] != size_key)
      deck = deck.with(keys_[key] + "=" + value(index, key).yaml());
  }
  const std::optional<DeckValue> nodes = own_value(index, size_key);
  if (!nodes) return deck;
  if (!deck["mesh"]["box"]) nodes->fail("only a box can be resized. For a mesh file, sweep over mesh.refine.");
  const double per_element = std::pow(deck["degree"].integer(1, Space::max_degree), box_counts(deck).size());
  return with_box_of(deck, nodes->number() * ranks(index) / per_element);
}

std::optional<int> ParameterSweep::previous(int index, int key) const {
  return position(index, key) == 0 ? std::nullopt : std::optional(index - stride(key));
}

int ParameterSweep::stride(int key) const {
  return key + 1 == std::ssize(keys_) ? 1 : stride(key + 1) * static_cast<int>(values_[key + 1].size());
}

std::optional<DeckValue> ParameterSweep::own_value(int index, const std::string& name) const {
  const auto key = std::ranges::find(keys_, name);
  return key == keys_.end() ? std::nullopt : std::optional(value(index, static_cast<int>(key - keys_.begin())));
}

}  // namespace kiln::internal
