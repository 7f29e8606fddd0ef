#include <array>
#include <fstream>
#include <set>

#include "kiln/jit/compilers/nvrtc_pool.hpp"
#include "tests/jit/workshop.hpp"

namespace kiln::testing {
namespace {

namespace fs = std::filesystem;

// A compiler that runs a line of shell first.
std::string wrapped_compiler(const Workshop& shop, const std::string& line) {
  shop.write("compiler", "#!/bin/sh\n" + line + "\nexec c++ \"$@\"\n");
  fs::permissions(shop / "compiler", fs::perms::owner_all);
  return shop / "compiler";
}

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

TEST(Cache, ServesASecondRunWithoutAProcessAndLeavesNoTemporaryFiles) {
  Workshop shop;
  fs::create_directory(shop / "temporary");
  const ScopedVariable temporary("TMPDIR", shop / "temporary");
  const ScopedVariable compiler("KILN_CXX",
                                wrapped_compiler(shop, fmt::format("echo >> '{}'", (shop / "calls").string())));
  for (const int run : {0, 1}) {
    Jit jit = shop.new_jit();
    for (int step = 0; step < 50; ++step) EXPECT_EQ(value_of(jit.compile(source_of("1"))), 1);
    EXPECT_EQ(jit.counts().compiled, 1 - run);
    EXPECT_EQ(jit.counts().cached, run);
  }
  EXPECT_EQ(internal::read_whole_file(shop / "calls"), "\n");
  EXPECT_TRUE(fs::is_empty(shop / "temporary"));
}

TEST(Cache, KeyCoversDefinesFlagsKernelsAndCompiler) {
  Workshop shop;
  std::set<std::string> keys;
  Source source = source_of("1");
  const auto is_new = [&] { return keys.insert(shop.new_jit().key(source)).second; };
  EXPECT_TRUE(is_new());
  EXPECT_FALSE(is_new());
  source.defines["N"] = "1";
  EXPECT_TRUE(is_new());
  source.defines["N"] = "2";
  EXPECT_TRUE(is_new());
  source.optimisation = Optimisation::quick;
  EXPECT_TRUE(is_new());
  source.kernels.clear();
  EXPECT_TRUE(is_new());
  const ScopedVariable compiler("KILN_CXX", wrapped_compiler(shop, "# one version"));
  EXPECT_TRUE(is_new());
  wrapped_compiler(shop, "# the next version");
  EXPECT_TRUE(is_new());
}

TEST(Cache, RebuildsDamagedEntries) {
  Workshop shop;
  shop.new_jit().compile(source_of("2"));
  const fs::path entry = shop / "cache" / shop.new_jit().key(source_of("2"));
  const std::string whole = *internal::read_whole_file(entry);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() / 2), std::string(), flipped}) {
    internal::write_whole_file(entry, damaged);
    Jit jit = shop.new_jit();
    EXPECT_EQ(value_of(jit.compile(source_of("2"))), 2);
    EXPECT_EQ(jit.counts().compiled, 1);
    EXPECT_GT(fs::file_size(entry), whole.size() / 2);
  }
}

TEST(Cache, KeepsNothingOfAKilledCompilation) {
  Workshop shop;
  shop.write("fatal", "");
  const std::string die_once =
      fmt::format("rm '{}' && echo half > kernels.so && kill -9 $$", (shop / "fatal").string());
  const ScopedVariable compiler("KILN_CXX", wrapped_compiler(shop, die_once));
  EXPECT_TRUE(fails_with<Error>([&] { shop.new_jit().compile(source_of("3")); }, {"stopped by signal 9"}));
  EXPECT_EQ(value_of(shop.new_jit().compile(source_of("3"))), 3);
}

TEST(Cache, NamesAMissingCompiler) {
  Workshop shop;
  const ScopedVariable compiler("KILN_CXX", "no-such-compiler");
  EXPECT_TRUE(fails_with([&] { shop.new_jit().compile(source_of("3")); }, {"KILN_CXX", "no-such-compiler"}));
}

TEST(Cache, DumpsWhatACompilerTakesAsItIs) {
  Workshop shop;
  const ScopedVariable dump("KILN_DUMP_DIR", shop / "dump");
  shop.new_jit().compile(source_of("4"));
  const fs::path folder = files_in(shop / "dump").at(0);
  // NOLINTNEXTLINE(bugprone-command-processor): the docs give users this very command.
  EXPECT_EQ(std::system(fmt::format("cd '{}' && c++ @options.txt", folder.string()).c_str()), 0);
  EXPECT_TRUE(fs::exists(folder / "kernels.so"));
}

TEST(Cache, HoldsEachTargetOfAPortableSourceApart) {
  Workshop shop;
  shop.options.also_compile_for = "sm_90";
  Jit jit = shop.new_jit();
  if (!jit.can_compile_for_gpu()) GTEST_SKIP() << "no GPU compiler";
  EXPECT_EQ(value_of(jit.compile_portable(source_of("5"))), 5);
  EXPECT_NE(jit.precompile({source_of("5")}, "sm_90")[0].image, jit.precompile({source_of("5")}, "sm_80")[0].image);
  EXPECT_EQ(jit.counts().compiled, 3);
}

TEST(Cache, GetsTheSameBinaryFromACopyOfNvrtc) {
  Workshop first, second;
  first.options.gpu_compiler = second.options.gpu_compiler = "nvrtc";
  if (!first.new_jit().can_compile_for_gpu()) GTEST_SKIP() << "no GPU compiler";
  const auto image = [](Workshop& shop) { return shop.new_jit().precompile({source_of("8")}, "sm_90")[0].image; };
  const auto libraries_in_memory = [] {
    std::ifstream maps("/proc/self/maps");
    int count = 0;
    for (std::string line; std::getline(maps, line);) count += line.find("memfd:kiln") != std::string::npos ? 1 : 0;
    return count;
  };
  const std::string of_original = image(first);
  const int before = libraries_in_memory();
  const std::array other_users{internal::borrow_nvrtc(), internal::borrow_nvrtc(), internal::borrow_nvrtc()};
  EXPECT_EQ(image(second), of_original);
  EXPECT_GT(libraries_in_memory(), before);
}

TEST(CacheOnCuda, FilledWithoutTheGpuServesARunOnIt) {
  const Device& gpu = shared_runtime(Backend::automatic).device();
  if (!gpu.is_gpu()) GTEST_SKIP() << gpu.reason();
  Workshop shop;
  shop.new_jit().precompile({source_of("6")}, gpu.architecture());
  Jit jit = shop.new_jit(gpu);
  EXPECT_EQ(value_of(jit.compile(source_of("6")), gpu), 6);
  EXPECT_EQ(jit.counts().compiled, 0);
}

TEST(ParallelCache, IsFilledByManyJobsAtOnce) {
  Workshop shop;
  EXPECT_EQ(value_of(shop.new_jit(Communicator(MPI_COMM_SELF)).compile(source_of("7"))), 7);
  shop.world.barrier();
  EXPECT_EQ(files_in(shop / "cache").size(), 2) << "the kernel, and the note of its compiler";
}

TEST(ParallelCache, ThatCannotBeWrittenGivesOneWarningAndRanksStillReceive) {
  Workshop shop;
  // A file in the folder's place stops even root.
  if (shop.world.rank() == 0) shop.write("cache", "");
  Jit jit = shop.new_jit();
  const std::vector<Module> modules = jit.compile({source_of("8"), source_of("9"), source_of("8")});
  EXPECT_EQ(value_of(modules[0]) + 10 * value_of(modules[1]) + 100 * value_of(modules[2]), 898);
  EXPECT_EQ(jit.counts().compiled, 2);
  ASSERT_EQ(shop.messages.size(), 1);
  EXPECT_NE(shop.messages[0].find("cache cannot be written"), std::string::npos);
}

TEST(ParallelCache, CompilesEachDistinctSourceOnceWhoeverAsks) {
  Workshop shop;
  const int rank = shop.world.rank(), size = shop.world.size();
  std::string script = rank == 0 ? wrapped_compiler(shop, fmt::format("echo >> '{}'", (shop / "calls").string())) : "";
  shop.world.broadcast(script);
  const ScopedVariable compiler("KILN_CXX", script);
  Jit jit = shop.new_jit();
  EXPECT_EQ(value_of(jit.compile(source_of(std::to_string(rank % 2)))), rank % 2);
  if (rank == 5 % size) {
    EXPECT_EQ(value_of(jit.compile_alone(source_of("55"))), 55);
  }
  EXPECT_EQ(jit.compile(std::vector(rank == size - 1 ? 1 : 0, source_of("77"))).size(), rank == size - 1 ? 1 : 0);
  EXPECT_EQ(fs::file_size(shop / "calls"), std::min(size, 2) + 2);
}

TEST(ParallelCache, GivesAllRanksTheErrorOfOne) {
  Workshop shop;
  const Source source = source_of(shop.world.rank() == shop.world.size() - 1 ? "misspelt" : "1");
  EXPECT_TRUE(fails_with([&] { shop.new_jit().compile(source); }, {"source:2:", "misspelt"}));
}

TEST(ParallelCache, RemembersTheFirstRanksNotes) {
  Workshop shop;
  EXPECT_EQ(shop.new_jit().recall("tuning"), std::nullopt);
  shop.new_jit().remember("tuning", fmt::format("choice {}", shop.world.rank()));
  EXPECT_EQ(shop.new_jit().recall("tuning"), "choice 0");
}

}  // namespace
}  // namespace kiln::testing
