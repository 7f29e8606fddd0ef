#include "tests/jit/workshop.hpp"

namespace kiln::testing {
namespace {

namespace fs = std::filesystem;

// Builds sources for the CPU, for a GPU that is there, or for one that is not.
class Sources : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "Sm90" && !shop.new_jit().can_compile_for_gpu()) GTEST_SKIP() << "no GPU compiler";
    if (GetParam() != "Cuda") return;
    device = shared_runtime(Backend::automatic).device();
    if (!device.is_gpu()) GTEST_SKIP() << device.reason();
  }

  // The number of compilations that it took.
  Size build(const Source& source, double expected = 0) {
    Jit jit = shop.new_jit(device);
    if (GetParam() == "Sm90") {
      jit.precompile({source}, "sm_90");
    } else {
      EXPECT_DOUBLE_EQ(value_of(jit.compile(source), device), expected);
    }
    return jit.counts().compiled;
  }

  Workshop shop;
  Device device;
};
INSTANTIATE_TEST_SUITE_P(, Sources, ::testing::Values("Cpu", "Sm90", "Cuda"),
                         [](const auto& info) { return info.param; });

TEST_P(Sources, IncludeNestedFilesFromAnywhereAndAreKeyedOnTheirContents) {
  shop.write("my physics/laws/law.hpp",
             "\xEF\xBB\xBF#pragma once\r\n  #  include <cmath> // roots\r\n#include \"../constants.hpp\"\r\n"
             "#include \"../laws/law.hpp\"\r\n#if 0\r\n#include <vector>\r\n#endif\r\ninline double law() { return "
             "std::sqrt(area); }");
  shop.write("my physics/constants.hpp", "constexpr double area = 16;");
  Source source = source_of("law()", "#include \"laws/law.hpp\"\n#include <laws/law.hpp>");
  source.include_folders = {shop / "absent", shop / "my physics"};
  EXPECT_EQ(build(source, 4), 1);

  shop.write("my physics/unrelated.hpp", "nonsense");
  const fs::path working_folder = fs::current_path();
  fs::current_path(shop / "my physics/laws");
  source.include_folders = {".."};
  EXPECT_EQ(build(source, 4), 0);

  const auto date = fs::last_write_time("../constants.hpp");
  shop.write("my physics/constants.hpp", "constexpr double area = 25;");
  fs::last_write_time("../constants.hpp", date);
  EXPECT_EQ(build(source, 5), 1);
  fs::current_path(working_folder);
}

TEST_P(Sources, ReportErrorsWithTheUsersFileAndLine) {
  shop.write("a folder/broken.hpp", "#include <cmath>\n\n\n\n\n\ninline double f() { return conductivty; }\n");
  const std::string header = fs::canonical(shop / "a folder/broken.hpp");
  const std::string place = header + (GetParam() == "Cpu" || shop.new_jit().gpu_compiler() == "clang" ? ":7:" : "(7)");
  EXPECT_TRUE(fails_with([&] { build(source_of("f()", "#include \"" + header + "\"")); }, {place, "conductivty"}));
}

TEST_P(Sources, NameWhatCannotBeIncluded) {
  const Source source = source_of("0", "#include <vector>");
  EXPECT_TRUE(fails_with([&] { build(source); }, {"cannot include <vector>", "<cmath>"}));
  EXPECT_TRUE(fails_with([&] { build(source_of("0", "#include \"lost.hpp\"")); }, {"Cannot find 'lost.hpp'"}));
  EXPECT_TRUE(fails_with([&] { build(source_of("0", "#include HEADER")); }, {"file name in quotes"}));
}

TEST(SourceText, StaysWhereItIsPut) {
  Jit& jit = shared_runtime(Backend::cpu).jit();
  for (const char* value : {"1\nint x;", "1\rint x;", "1 \\", "1 \\ ", "1 /* 2"}) {
    EXPECT_TRUE(fails_with([&] { jit.compile({.defines = {{"N", value}}}); }, {"define N must be one line"}));
  }
  for (const char* name : {"", "2N", "N 1", "N\n"}) {
    EXPECT_TRUE(fails_with([&] { jit.compile({.defines = {{name, "1"}}}); }, {"needs a name"}));
  }
  EXPECT_TRUE(fails_with([&] { jit.compile({.kernels = {"f; int g"}}); }, {"not the name of a kernel"}));
  Source oddly_named = source_of("3");
  oddly_named.name = "a \"name\"\nwith a break \\";
  EXPECT_EQ(value_of(jit.compile(oddly_named), shared_runtime(Backend::cpu).device()), 3);
}

TEST(SourceText, ThatFailsIsReportedWithoutThrowing) {
  const Outcome<Module> outcome =
      shared_runtime(Backend::cpu).jit().try_compile({.name = "draft", .text = "\nint x = y;"});
  EXPECT_FALSE(outcome);
  EXPECT_NE(outcome.failure.find("draft:2:"), std::string::npos) << outcome.failure;
}

}  // namespace
}  // namespace kiln::testing
