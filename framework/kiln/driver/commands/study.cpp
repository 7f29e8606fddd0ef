#include <csignal>
#include <map>
#include <memory>

#include "kiln/core/system.hpp"
#include "kiln/core/text.hpp"
#include "kiln/core/version.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/driver/commands/deck_options.hpp"
#include "kiln/driver/commands/exit_status.hpp"
#include "kiln/driver/commands/launch.hpp"
#include "kiln/driver/study/files.hpp"
#include "kiln/driver/study/host_memory.hpp"
#include "kiln/driver/study/inputs.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/folder_claim.hpp"
#include "kiln/jit/digest.hpp"

namespace kiln::internal {
namespace {

struct StudyArguments : DeckOptions {
  std::string deck, baseline;
  int repeat = 3;
  double margin = 0.1;
};

Json machine_of(const RuntimeOptions& options) {
  const Runtime runtime(options);
  return from_rank_0(runtime.communicator(), {{"backend", to_string(runtime.device().backend())},
                                              {"device", runtime.device().name()},
                                              {"cpu", Device().name()},
                                              {"launched_ranks", runtime.communicator().size()},
                                              {"version", version()},
                                              {"compiler", KILN_BUILD}});
}

// Kiln's version says nothing of an app's own code, so builds are told apart by the program's bytes. Null if these
// cannot be read.
Json program_digest(const Communicator& ranks) {
  const std::optional<std::string> bytes = ranks.rank() == 0 ? read_whole_file("/proc/self/exe") : std::nullopt;
  return from_rank_0(ranks, bytes ? Json(Digest::of({*bytes}).text()) : Json());
}

// Of the files that the cases from `first` up to `end` name.
Json input_digests(const Communicator& ranks, const ParameterSweep& sweep, int first, int end) {
  std::map<std::string, std::string> digests;
  ranks.agree([&] {
    for (int index = first; ranks.rank() == 0 && index < end; ++index) {
      try {
        add_input_digests(sweep.deck(index), digests);
      } catch (const InputError&) {
        continue;  // The case fails with this error when its turn comes.
      }
    }
  });
  return from_rank_0(ranks, digests);
}

// The quoted names of the files in `now` that were otherwise before.
std::vector<std::string> edited_files(const Json& before, const Json& now) {
  std::vector<std::string> names;
  for (const auto& [name, digest] : now.items()) {
    if (!before.contains(name) || before[name] != digest) names.push_back("'" + name + "'");
  }
  return names;
}

// What keeps an unfinished study from being resumed as this one.
std::vector<std::string> changes_between(Json earlier, const Json& now) {
  std::vector<std::string> changes;
  if (earlier.contains("inputs") && earlier["deck"] == now["deck"]) {
    changes = edited_files(earlier["inputs"], now["inputs"]);
    if (changes.empty()) changes = edited_files(now["inputs"], earlier["inputs"]);
  }
  for (const std::string key : {"deck", "program", "machine"}) {
    if (earlier[key] != now[key]) changes.push_back("the " + key);
  }
  if (earlier["repeat"] != now["repeat"]) changes.emplace_back("--repeat");
  return changes;
}

// All ranks keep the same record, whose row is saved before and after each case.
class Study {
 public:
  Study(const std::vector<App>& apps, const StudyArguments& arguments, const Communicator& ranks, const Deck& deck)
      : apps_(apps),
        arguments_(arguments),
        ranks_(ranks),
        log_(terminal_of(ranks)),
        sweep_(deck, ranks.size()),
        options_(arguments.run_options(ranks, false)),
        folder_(options_.output_for(deck)),
        claim_(ranks, folder_, log_),
        record_{{"format", 1},
                {"complete", false},
                {"machine", machine_of(options_.runtime)},
                {"program", program_digest(ranks)},
                {"inputs", input_digests(ranks, sweep_, 0, sweep_.size())},
                {"deck", deck.resolved()},
                {"repeat", arguments.repeat},
                {"sweep", sweep_.keys()},
                {"cases", Json::array()}} {
    if (!arguments.baseline.empty()) read_baseline();
    prepare_folder(ranks, folder_);
    resume();
    counts_memory_ = ranks.all(reset_peak_host_bytes() && peak_host_bytes());
    if (!counts_memory_)
      log_.notice("This system cannot count a case's memory, so there is no column peak_host_bytes.");
  }

  int run(StopRequests& stop) {
    for (int index = 0; index < sweep_.size(); ++index) {
      if (const std::optional<std::string> reason = stop.check(ranks_)) {
        write_study(ranks_, folder_, record_);
        throw Stopped("{} ended the study before case {} of {}. The same command continues it.", *reason, index + 1,
                      sweep_.size());
      }
      if (rows()[index].value("status", "") != "ok") take_case(index);
      log_.progress("{}/{}  {}: {}", index + 1, sweep_.size(), sweep_.label(index), headline(rows()[index]));
    }
    add_scaling(rows(), sweep_);
    const std::vector<std::string> slowdowns = compare_with_baseline();
    record_["complete"] = true;
    for (const char* key : {"program", "inputs"}) record_.erase(key);  // They serve only to resume.
    write_study(ranks_, folder_, record_);
    remove_journal(ranks_, folder_);
    draw_plots(ranks_, folder_, log_);
    log_.progress("The tables are study.csv and study.json in {}", folder_.string());

    if (bad_inputs_ == sweep_.size()) throw InputError(rows()[0].value("message", ""));
    if (!slowdowns.empty()) throw Error("Slower than the baseline:\n{}", join(slowdowns, "\n"));
    if (failures_ > 0) throw Error("{} of {} cases failed.", failures_, sweep_.size());
    return 0;
  }

 private:
  Json& rows() { return record_["cases"]; }

  // Only an unfinished study is resumed, so that running a finished one again measures again.
  void resume() {
    Json earlier = read_study(ranks_, folder_ / "study.json");
    if (record_["program"].is_null()) {
      log_.warning("The program's own file cannot be read, so builds cannot be told apart, and no study is resumed.");
    } else if (earlier["complete"] == false) {
      const std::vector<std::string> changes = changes_between(earlier, record_);
      if (changes.empty() && std::ssize(earlier["cases"]) == sweep_.size()) {
        log_.notice("Resuming the study in '{}'.", folder_.string());
        rows() = earlier["cases"];
        replay_journal(ranks_, folder_, rows());
        write_study(ranks_, folder_, record_);
        remove_journal(ranks_, folder_);
        return;
      }
      log_.notice("The unfinished study in '{}' starts afresh, because {} changed.", folder_.string(),
                  changes.empty() ? "its table" : join(changes, " and "));
    }
    for (int index = 0; index < sweep_.size(); ++index) rows().push_back(case_row(sweep_, index, "waiting"));
    // In this order, an earlier study's journal never stands beside this one's table.
    remove_journal(ranks_, folder_);
    write_study(ranks_, folder_, record_);
  }

  void take_case(int index) {
    Json& row = rows()[index];
    const int wanted = sweep_.ranks(index), interruptions = row.value("interruptions", 0);
    if (wanted > ranks_.size()) {
      row = case_row(sweep_, index, "skipped",
                     fmt::format("it needs {} ranks, and {} were launched", wanted, ranks_.size()));
    } else if (interruptions >= 2) {
      // It may be what kills the job, by its memory or its time.
      row.update({{"status", "failed"}, {"message", "the job ended during this case twice"}});
      ++failures_;
    } else {
      row.update({{"status", "interrupted"}, {"interruptions", interruptions + 1}});
      save(row);
      const Communicator team = ranks_.split(ranks_.rank() < wanted ? 0 : 1);
      Json measured;
      const auto [status, error] = run_on_all(ranks_, [&] {
        if (ranks_.rank() < wanted) measured = measure(index, team);
        return 0;
      });
      const std::vector<std::string> edited =
          edited_files(record_["inputs"], input_digests(ranks_, sweep_, index, index + 1));
      if (!edited.empty())
        throw Error("{} changed while the study ran, so its cases would not be of one problem.", join(edited));
      row = status == 0 ? from_rank_0(ranks_, measured) : case_row(sweep_, index, "failed", error);
      if (status == 0) add_orders(rows(), index, sweep_);
      failures_ += status != 0 ? 1 : 0;
      bad_inputs_ += status == 2 ? 1 : 0;
    }
    save(row);
  }

  // The whole tables are written only so many times, however many cases there are.
  void save(const Json& row) {
    constexpr int most_writes = 16;
    append_to_journal(ranks_, folder_, row);
    if (++saves_ % divide_up(2 * Size{sweep_.size()}, most_writes) == 0) write_study(ranks_, folder_, record_);
  }

  Json measure(int index, const Communicator& team) {
    RunOptions options = options_;
    options.runtime.communicator = team.handle();
    options.output = folder_ / fmt::format("case_{:03}", index + 1);
    if (counts_memory_) reset_peak_host_bytes();
    std::vector<Summary> runs;
    while (std::ssize(runs) < arguments_.repeat) {
      runs.push_back(run_deck(apps_, sweep_.deck(index), options));
      options.runtime.log = Log();
    }
    const Size host_bytes = team.max(peak_host_bytes().value_or(0));
    std::optional<Peaks>& peaks = peaks_[team.size()];
    if (runs[0].kernel && !peaks) peaks = measure_peaks(Runtime(options.runtime));
    Json row = case_row(sweep_, index, "ok", join(runs[0].misses(), " "));
    add_figures(row, runs, peaks);
    if (counts_memory_) row["peak_host_bytes"] = host_bytes;
    return row;
  }

  void read_baseline() {
    const std::string& file = arguments_.baseline;
    baseline_ = read_study(ranks_, file);
    if (baseline_.is_null()) throw InputError("--baseline: '{}' is missing, or is not a study.json.", file);
    if (std::error_code missing; ranks_.any(std::filesystem::equivalent(file, folder_ / "study.json", missing))) {
      throw InputError("--baseline: this study would overwrite '{}'. Copy it, or choose another --output.", file);
    }
    int matched = 0;
    for (int index = 0; index < sweep_.size(); ++index) matched += baseline_of(index) != nullptr ? 1 : 0;
    if (matched == 0) throw InputError("--baseline: '{}' has none of this study's cases, on as many ranks.", file);
    if (matched < sweep_.size()) log_.warning("The baseline lacks {} of the cases.", sweep_.size() - matched);
    const std::string device = baseline_["machine"].value("device", "");
    if (device != record_["machine"].value("device", ""))
      log_.warning("The baseline is from another device: {}.", device);
  }

  const Json* baseline_of(int index) const {
    const Json settings = case_row(sweep_, index, "ok");
    for (const Json& row : baseline_["cases"]) {
      const auto agrees = [&](const std::string& key) { return row.value(key, Json()) == settings[key]; };
      if (agrees("status") && row.value("ranks", Json()) == sweep_.ranks(index) &&
          std::ranges::all_of(sweep_.keys(), agrees)) {
        return &row;
      }
    }
    return nullptr;
  }

  std::vector<std::string> compare_with_baseline() {
    std::vector<std::string> lines;
    for (int index = 0; !baseline_.is_null() && index < sweep_.size(); ++index) {
      const Json* baseline = baseline_of(index);
      if (baseline == nullptr) continue;
      for (const std::string& slowdown : compare_speeds(rows()[index], *baseline, arguments_.margin)) {
        lines.push_back(fmt::format("  {}: {}", sweep_.label(index), slowdown));
      }
    }
    return lines;
  }

  const std::vector<App>& apps_;
  const StudyArguments& arguments_;
  Communicator ranks_;
  Log log_;
  ParameterSweep sweep_;
  RunOptions options_;
  std::filesystem::path folder_;
  FolderClaim claim_;
  Json record_, baseline_;
  std::map<int, std::optional<Peaks>> peaks_;  // By the number of ranks.
  int failures_ = 0, bad_inputs_ = 0, saves_ = 0;
  bool counts_memory_ = false;
};

int study(const std::vector<App>& apps, const StudyArguments& arguments, const Communicator& ranks) {
  if (arguments.repeat < 1) throw InputError("--repeat: expected at least 1.");
  if (!(arguments.margin >= 0 && arguments.margin < 1)) throw InputError("--margin: expected 0 or more, and below 1.");
  StopRequests stop;
  // A case may take long, and a study that is killed loses only that one. So only the early warning waits for its end.
  std::signal(SIGTERM, SIG_DFL);
  release_stop_signal();
  return Study(apps, arguments, ranks, arguments.read(ranks, arguments.deck)).run(stop);
}

}  // namespace

Command study_command(const std::vector<App>& apps) {
  const auto arguments = std::make_shared<StudyArguments>();
  return {
      "study", "Runs a deck's sweep, and makes tables and plots of speed and convergence",
      arguments->after({{"DECK", &arguments->deck, "A deck with a `sweep`", true},
                        {"--repeat", &arguments->repeat, "The runs of each case; 3 by default"},
                        {"--baseline", &arguments->baseline, "An earlier study.json; a slowdown exits with 1"},
                        {"--margin", &arguments->margin, "The slowdown allowed beyond the spread; 0.1 by default"}}),
      [arguments, &apps](const Communicator& ranks) { return study(apps, *arguments, ranks); }, true};
}

}  // namespace kiln::internal
