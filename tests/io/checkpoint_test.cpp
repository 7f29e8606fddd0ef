#include "kiln/io/checkpoint.hpp"

#include <algorithm>
#include <random>

#include "kiln/io/stop.hpp"
#include "tests/io/fixture.hpp"

namespace kiln::testing {
namespace {

class CheckpointsParallel : public InFolder {
 protected:
  static bool same(const std::vector<ResultField>& a, const std::vector<ResultField>& b) {
    return std::ranges::equal(a.at(0).values.read(), b.at(0).values.read());
  }
  static std::vector<ResultField> zeros(const Space& space) {
    return field_of(space, [](auto, int) { return 0; });
  }

  std::string said;
  const Runtime heard{{.backend = Backend::cpu, .log = Log([this](auto, const std::string& line) { said += line; })}};
  const Space space = space_on(heard, {{2, 1}}, {.degree = 3, .components = 2});
  const std::vector<ResultField> state = field_of(space, wavy);
  const RunState run{7, 0.7, "app: heat", {{"history", {{"time", "a,\n\"b\""}, {0, 1, 0.7, 2}}}}};
  std::vector<ResultField> restored = zeros(space);
};

TEST_F(CheckpointsParallel, ResumeOnOneRankWithEveryBit) {
  const std::filesystem::path file = Checkpoints(space, folder).write(run, state);
  EXPECT_EQ(file, folder / "checkpoint_000007.h5");

  const Runtime alone({.backend = Backend::cpu, .communicator = MPI_COMM_SELF, .log = Log()});
  const Space whole = space_on(alone, {{2, 1}}, {.degree = 3, .components = 2});
  std::vector<ResultField> fields = zeros(whole);
  const RunState read = Checkpoints(whole, folder).restore(file, fields);
  EXPECT_TRUE(same(fields, field_of(whole, wavy)));
  EXPECT_EQ(std::tie(read.step, read.time, read.deck), std::tie(run.step, run.time, run.deck));
  EXPECT_EQ(read.tables.at("history").names, run.tables.at("history").names);
  EXPECT_EQ(read.tables.at("history").values, run.tables.at("history").values);
}

TEST_F(CheckpointsParallel, MakeTheirFolder) {
  Checkpoints checkpoints(space, folder / "not/yet");
  EXPECT_FALSE(checkpoints.restore_newest(restored));
  checkpoints.write(run, state);
  EXPECT_EQ(checkpoints.restore_newest(restored).value().step, run.step);
}

TEST_F(CheckpointsParallel, KeepTheLastTwoSoundOnes) {
  write_file(world, folder / "checkpoint_000001.h5.saved", "the user's");
  write_file(world, folder / ".checkpoint_000003.h5.part", "a killed writer's");
  Checkpoints first(space, folder);
  for (const Size step : {5, 999'999, 1'000'000}) first.write({step}, state);
  EXPECT_EQ(files(), 3);
  write_file(world, folder / "checkpoint_1000000.h5", "damaged");

  Checkpoints second(space, folder);
  EXPECT_EQ(second.restore_newest(restored).value().step, 999'999);
  EXPECT_TRUE(world.any(said.find("Passing over a damaged checkpoint") != std::string::npos));
  second.write({1'000'001}, state);
  EXPECT_EQ(Checkpoints::list(world, folder),
            (std::vector{folder / "checkpoint_1000001.h5", folder / "checkpoint_999999.h5"}));
}

TEST_F(CheckpointsParallel, DamageIsFoundOrHarmless) {
  Checkpoints checkpoints(space, folder);
  EXPECT_FALSE(checkpoints.restore_newest(restored));
  const std::filesystem::path file = checkpoints.write(run, state);
  const std::string sound = contents(file);
  std::mt19937 random(1);
  int found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string damaged = sound;
    const std::size_t at = random() % sound.size();
    trial % 10 == 0 ? damaged.resize(at) : void(damaged[at] ^= static_cast<char>(1 << trial % 8));
    world.barrier();
    write_file(world, file, damaged);
    restored = zeros(space);
    try {
      const RunState read = checkpoints.restore_newest(restored).value();
      EXPECT_TRUE(same(restored, state) && read.time == run.time && read.deck == run.deck &&
                  read.tables.at("history").values == run.tables.at("history").values);
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("Every checkpoint")) << error.what();
      ++found;
    }
  }
  EXPECT_GT(found, 50);
}

TEST_F(CheckpointsParallel, RefuseAnotherMeshDegreeOrField) {
  Checkpoints(space, folder).write(run, state);
  const auto resume_on = [&](const Box& box, const SpaceOptions& options) {
    return [=, this] {
      const Space other = space_on(heard, box, options);
      std::vector<ResultField> fields = zeros(other);
      Checkpoints(other, folder).restore_newest(fields);
    };
  };
  EXPECT_TRUE(fails_with(resume_on({{2, 2}}, {3, 2}), {"another mesh", "2 elements where this has 4"}));
  EXPECT_TRUE(fails_with(resume_on({{1, 2}}, {3, 2}), {"another mesh"}));
  EXPECT_TRUE(fails_with(resume_on({.elements = {2, 1}, .periodic = {true}}, {3, 2}), {"another mesh"}));
  EXPECT_TRUE(fails_with(resume_on({{2, 1}}, {2, 2}), {"degree is 3, not 2"}));
  EXPECT_TRUE(fails_with(resume_on({{2, 1}}, {3, 1}), {"no field 'u'"}));
}

using FilesParallel = InFolder;

TEST_F(FilesParallel, HistoryKeepsNamesAsTextAndNumbersExactly) {
  const Table earlier{{"time", "gone", "é"}, {0, 1, 2}};
  History history(world, folder / "h.csv", earlier.with_columns({"time", "é", "a,\"b\"", "=1+1"}));
  history.append({0.1, 1.0 / 3, -2e-300, 4});
  EXPECT_EQ(contents(folder / "h.csv"),
            "time,é,\"a,\"\"b\"\"\",'=1+1\n0,2,nan,nan\n0.1,0.3333333333333333,-2e-300,4\n");
}

TEST_F(FilesParallel, AFolderThatCannotBeMadeIsAnErrorOnEveryRank) {
  write_file(world, folder / "file", "");
  EXPECT_TRUE(fails_with<Error>([&] { prepare_folder(world, folder / "file/out"); }, {"file/out", "Not a directory"}));
}

TEST_F(FilesParallel, ASignalToOneRankStopsAll) {
  StopRequests requests;
  EXPECT_FALSE(requests.check(world));
  if (world.rank() == world.size() - 1) std::raise(SIGUSR1);
  EXPECT_EQ(requests.check(world), "SIGUSR1");
  EXPECT_EQ(StopRequests(0.0).check(world), "The wall-time limit");
}

}  // namespace
}  // namespace kiln::testing
