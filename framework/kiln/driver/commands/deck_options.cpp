#include "kiln/driver/commands/deck_options.hpp"

#include "kiln/core/text.hpp"

namespace kiln::internal {
namespace {

Backend backend_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Backend backend : {Backend::automatic, Backend::cpu, Backend::cuda}) {
    if (to_string(backend) == name) return backend;
    names.push_back(to_string(backend));
  }
  throw InputError("--backend: '{}' is unknown. {}", name, suggest(name, names));
}

}  // namespace

std::vector<Option> DeckOptions::after(std::vector<Option> own) {
  own.push_back({"--backend", &backend, "auto, cpu or cuda; auto takes a GPU if there is one"});
  own.push_back({"--output", &output, "The folder for results; by default DECK_NAME.out"});
  own.push_back({"--set", &assignments, "key.path=VALUE: replaces or adds a key of the deck; repeatable"});
  return own;
}

Deck DeckOptions::read(const Communicator& ranks, const std::filesystem::path& file) const {
  Deck deck = Deck::read(ranks, file);
  for (const std::string& assignment : assignments) deck = deck.with(assignment);
  return deck;
}

RunOptions DeckOptions::run_options(const Communicator& ranks, bool shows_progress) const {
  return {.runtime = {.backend = backend_named(backend),
                      .communicator = ranks.handle(),
                      .log = Log::terminal(shows_progress)},
          .output = output};
}

Log terminal_of(const Communicator& ranks) { return ranks.rank() == 0 ? Log::terminal(true) : Log(); }

}  // namespace kiln::internal
