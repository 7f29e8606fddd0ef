#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <sstream>

#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/deck_options.hpp"
#include "kiln/driver/commands/exit_status.hpp"
#include "kiln/driver/commands/junit.hpp"
#include "kiln/driver/run/settings.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/folder_claim.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;
using Kind = Verdict::Kind;

struct TestArguments : DeckOptions {
  std::vector<std::string> targets;
  std::string program, junit;
  bool refresh = false;
};

// Hidden files are passed over, such as the "._" twins that macOS leaves.
std::vector<fs::path> decks_in(const fs::path& target) {
  if (!fs::exists(target)) throw InputError("There is no deck or folder '{}'.", target.string());
  if (!fs::is_directory(target)) return {target};
  std::set<fs::path> decks;
  for (auto entry = fs::recursive_directory_iterator(target); entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (path.extension() == ".yaml" || path.extension() == ".yml") {
      decks.insert(path);
    }
  }
  if (decks.empty()) throw InputError("The folder '{}' has no .yaml or .yml file.", target.string());
  return {decks.begin(), decks.end()};
}

// Rank 0's list counts, since other nodes may see other files.
std::vector<Verdict> listed_decks(const std::vector<std::string>& targets, const Communicator& ranks) {
  std::string names;
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    for (const std::string& target : targets) {
      for (const fs::path& deck : decks_in(target)) names += deck.string() + '\0';
    }
  });
  ranks.broadcast(names);
  std::vector<Verdict> verdicts;
  std::istringstream list(names);
  for (std::string name; std::getline(list, name, '\0');) verdicts.push_back({name});
  return verdicts;
}

void store(const Communicator& ranks, const fs::path& result, const fs::path& reference) {
  prepare_folder(ranks, fs::absolute(reference).parent_path());
  ranks.agree([&] {
    if (ranks.rank() != 0) return;
    DraftFile draft(reference);
    fs::copy_file(result, DraftFile::path_for(reference), fs::copy_options::overwrite_existing);
    draft.publish();
  });
}

void judge(const std::vector<App>& apps, const TestArguments& arguments, const Communicator& ranks,
           const RunOptions& options, Verdict& verdict) {
  Deck deck = arguments.read(ranks, verdict.deck);
  const std::optional<StoredResult> reference = OutputSettings(deck).reference;
  if (reference) deck = deck.with("output.fields=true");
  if (reference && !arguments.refresh && ranks.any(!fs::exists(reference->file))) {
    deck["compare"]["file"].fail("there is no '{}'. `{} test --refresh` writes it.", reference->file.string(),
                                 arguments.program);
  }

  const Summary summary = run_deck(apps, deck, options);
  std::vector<std::string>& lines = verdict.lines = summary.misses();
  if (reference && summary.result.empty()) deck["compare"].fail("this app writes no result file.");
  if (reference && arguments.refresh && lines.empty()) {
    store(ranks, summary.result, reference->file);
    verdict.kind = Kind::refreshed;
    lines.push_back(fmt::format("Stored the result in '{}'.", reference->file.string()));
    return;
  }
  std::vector<std::string> notes;
  if (reference && !arguments.refresh) {
    const Comparison comparison = compare_results(ranks, summary.result, reference->file, reference->tolerance);
    for (const FieldDifference& field : comparison.fields) {
      if (!field.passed()) lines.push_back(fmt::format("{} in '{}'", field.description(), reference->file.string()));
      if (field.passed() && field.left_out > 0) notes.push_back(field.description());
    }
    lines.insert(lines.end(), comparison.mismatches.begin(), comparison.mismatches.end());
    if (!lines.empty() && !comparison.remark.empty()) lines.push_back(comparison.remark);
  }
  if (!lines.empty()) {
    verdict.kind = Kind::failed;
  } else if (!reference &&
             std::ranges::none_of(summary.reports, [](const Report& r) { return r.expect.has_value(); })) {
    verdict.kind = Kind::unjudged;
    lines.emplace_back("The deck ran, but expects nothing: it has no `expect` and no `compare`.");
  }
  lines.insert(lines.end(), notes.begin(), notes.end());
}

// A folder of its own for each deck, though two may have one name.
fs::path output_for(const fs::path& deck, std::set<std::string>& taken) {
  std::string name = deck.stem();
  for (int twin = 2; !taken.insert(name).second; ++twin) name = fmt::format("{}-{}", deck.stem().string(), twin);
  return name;
}

// An earlier run's file must not speak for this one, should it be killed.
void clear_junit(const Communicator& ranks, const fs::path& file) {
  std::error_code unreachable;
  const fs::file_status status = fs::symlink_status(file, unreachable);
  if (ranks.any(fs::exists(status) && !fs::is_regular_file(status))) {
    throw InputError("--junit: '{}' is not a plain file, and would be replaced by one.", file.string());
  }
  prepare_folder(ranks, fs::absolute(file).parent_path());
  write_file(ranks, file, "");
}

int test(const std::vector<App>& apps, const TestArguments& arguments, const Communicator& ranks) {
  std::vector<Verdict> verdicts = listed_decks(arguments.targets, ranks);
  const Log log = terminal_of(ranks);
  // Each deck's own folder is claimed as it runs, so tests of different decks may share the default folder.
  std::optional<FolderClaim> claim;
  if (!arguments.output.empty()) claim.emplace(ranks, arguments.output, log);
  if (!arguments.junit.empty()) clear_junit(ranks, arguments.junit);

  RunOptions options = arguments.run_options(ranks, false);
  const fs::path folder = options.output.empty() ? "kiln-test.out" : options.output;
  std::set<std::string> taken;
  for (Verdict& verdict : verdicts) {
    const Stopwatch watch;
    options.output = folder / output_for(verdict.deck, taken);
    const auto [status, error] = run_on_all(ranks, [&] { return judge(apps, arguments, ranks, options, verdict), 0; });
    if (status != 0) verdict = {verdict.deck, status == 2 ? Kind::bad_input : Kind::failed, {error}};
    verdict.seconds = watch.seconds();
    constexpr std::array labels{"passed", "FAILED", "BAD INPUT", "not judged", "refreshed"};
    log.progress("{:10} {} ({:.1f} s)", labels[static_cast<int>(verdict.kind)], verdict.deck, verdict.seconds);
    for (const std::string& line : verdict.lines) log.progress("{:10} {}", "", line);
  }

  const auto count = [&](Kind kind) { return std::ranges::count(verdicts, kind, &Verdict::kind); };
  log.progress("\n{} passed, {} failed, {} with bad input, {} not judged{}", count(Kind::passed), count(Kind::failed),
               count(Kind::bad_input), count(Kind::unjudged),
               arguments.refresh ? fmt::format(", {} refreshed", count(Kind::refreshed)) : "");
  if (!arguments.junit.empty()) write_file(ranks, arguments.junit, junit(verdicts));
  return count(Kind::failed) > 0 ? 1 : count(Kind::bad_input) > 0 ? 2 : 0;
}

}  // namespace

Command test_command(const std::vector<App>& apps, const std::string& program) {
  const auto arguments = std::make_shared<TestArguments>();
  arguments->program = program;
  return {"test", "Runs decks, and judges their `expect` and `compare` entries",
          arguments->after({{"DECK_OR_FOLDER", &arguments->targets, "Folders are searched at any depth", true},
                            {"--junit", &arguments->junit, "Also writes the verdicts to this file, as JUnit XML"},
                            {"--refresh", &arguments->refresh, "Replaces the stored results that `compare` names"}}),
          [arguments, &apps](const Communicator& ranks) { return test(apps, *arguments, ranks); }};
}

}  // namespace kiln::internal
