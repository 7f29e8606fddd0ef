// A QFunction's fields, and where its text comes from.
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "tests/operator/dense.hpp"

namespace kiln::testing {
namespace {

QFunction conduction(const Runtime& runtime) {
  return returning(runtime, "Integrand{Zero{}, conductivity * at.grad_u}",
                   "static constexpr bool is_linear = true; double conductivity = 1; KILN_FIELDS(conductivity)");
}

/// Its fields as the host's compiler lays them out.
struct Mixed {
  bool is_on = true;
  double weights[2] = {1, 2};
  float share = 0.5;
  int count = 3;
};

QFunction mixed_source(const Runtime& runtime) {
  return returning(runtime, "Integrand{is_on ? count * share * dot(first<2>(weights), at.x) : 0 * at.x[0]}",
                   "bool is_on = true; double weights[2] = {1, 2}; float share = 0.5; int count = 3;"
                   "KILN_FIELDS(is_on, weights, share, count)");
}

class Contexts : public OnBackends {
 protected:
  static Space square() { return {runtime(), box_mesh(runtime().communicator(), {{3, 2}}), {2}}; }
  /// The integral of a source over the unit square.
  static double total(const Operator& source) { return sum(applied(source, source.space().vector())); }
  static Size builds(const Runtime& of) { return of.jit().counts().compiled + of.jit().counts().cached; }
};

TEST_P(Contexts, ActionDiagonalMatrixAndCoarseLevelsFollowAField) {
  const Space fine = square(), coarse = fine.with_degree(1);
  for (const auto& [tangent, is_baked] :
       {std::pair{Tangent::stored, false}, {Tangent::recomputed, false}, {Tangent::stored, true}}) {
    QFunction form = conduction(runtime());
    if (is_baked) form.bake("conductivity");
    const Operator f(fine, form);
    const Jacobian jacobian = f.jacobian({.tangent = tangent}), level = jacobian.on(coarse);
    const auto results = [&] {
      return std::vector{
          gathered(fine, applied(f, scrambled(fine))), gathered(fine, applied(jacobian, scrambled(fine))),
          gathered(fine, jacobian.diagonal()),         gathered(coarse, applied(level, scrambled(coarse))),
          gathered(coarse, level.diagonal()),          dense_of(level.matrix(), runtime().communicator())};
    };
    auto doubled = results();
    form.set("conductivity", 2);
    const auto found = results();
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (double& value : doubled[i]) value *= 2;
      EXPECT_TRUE(near(found[i], doubled[i])) << "result " << i;
    }
  }
}

TEST_P(Contexts, ALiveFieldNeverRecompilesAndABakedOneDoes) {
  const Runtime fresh = runtime_with({});
  const Space space(fresh, box_mesh(fresh.communicator(), {{3, 2}}), {2});
  QFunction source = mixed_source(fresh);
  const Operator f(space, source);
  total(f);
  const Size before = builds(fresh);
  for (int count = 1; count <= 50; ++count) {
    source.set("count", count);
    EXPECT_NEAR(total(f), 0.75 * count, 1e-12);
  }
  EXPECT_EQ(builds(fresh), before);

  source.bake("count");
  EXPECT_NEAR(total(f), 37.5, 1e-12);
  source.set("share", 1);
  EXPECT_NEAR(total(f), 75, 1e-12);
  EXPECT_EQ(builds(fresh), before + 1);
  source.set("count", 2);
  EXPECT_NEAR(total(f), 3, 1e-12);
  EXPECT_EQ(builds(fresh), before + 2);
}

// The compiler of the CPU backend says itself what it knows.
TEST(BakedField, IsAConstantToTheCompiler) {
  const Runtime& runtime = shared_runtime(Backend::cpu);
  const Space space(runtime, box_mesh(runtime.communicator(), {{3, 2}}), {1});
  QFunction probe =
      returning(runtime, "Integrand{__builtin_constant_p(k * k + 1) ? 1.0 : 0.0}", "double k = 3; KILN_FIELDS(k)");
  const Operator f(space, probe);
  EXPECT_EQ(sum(applied(f, space.vector())), 0);
  probe.bake("k");
  EXPECT_NEAR(sum(applied(f, space.vector())), 1, 1e-14);
}

TEST_P(Contexts, HoldArraysAndEachTypeOfNumber) {
  QFunction source = mixed_source(runtime());
  const Operator f(square(), source);
  EXPECT_EQ(source.context().get("weights"), (std::vector{1.0, 2.0}));
  EXPECT_NEAR(total(f), 3 * 0.5 * 1.5, 1e-13);
  source.set("weights", {4, 6}).set("share", 0.25).set("count", -2);
  EXPECT_NEAR(total(f), -2 * 0.25 * 5, 1e-13);
  source.set("is_on", 0);
  EXPECT_EQ(total(f), 0);
}

TEST_P(Contexts, MoveOnlyAfterAChange) {
  QFunction source = mixed_source(runtime()).set("share", 0.1);
  const Operator f(square(), source);
  const Context& context = source.context();
  total(f);
  const Size version = context.version();
  source.set("count", 3).set("share", 0.1);
  total(f);
  EXPECT_EQ(context.version(), version) << "a value that a float rounds is no change either";
  source.set("count", 4);
  total(f);
  EXPECT_EQ(context.memory().transfers().to_device, has_own_memory(runtime().device()) ? 2 : 0);
  EXPECT_EQ(context.memory().transfers().to_host, 0);
}

TEST_P(Contexts, WorkInTheCallersMemoryOnEitherSide) {
  QFunction source = mixed_source(runtime());
  const Operator f(square(), source);
  Array<std::byte>& memory = source.context().memory();
  Mixed mine{.count = 8};
  memory.borrow(std::as_writable_bytes(std::span(&mine, 1)));
  EXPECT_NEAR(total(f), 6, 1e-13);
  source.set("count", 4);
  memory.give_back();
  EXPECT_EQ(mine.count, 4);
  EXPECT_TRUE(fails_with([&] { total(f); }, {"context of Test", "before they are set"}));

  Array<std::byte> on_device(runtime().device(), std::as_bytes(std::span(&mine, 1)), "the caller's");
  memory.borrow(on_device.modify(Side::device), Side::device);
  EXPECT_NEAR(total(f), 3, 1e-13);
  source.set("count", 12);
  memory.give_back(Side::device);
  std::memcpy(&mine, on_device.read().data(), sizeof mine);
  EXPECT_EQ(mine.count, 12);
}

TEST_P(Contexts, ListTheirFieldsAfterAMistake) {
  QFunction source = mixed_source(runtime());
  const std::string listing = "bool is_on, double weights[2], float share, int count";
  EXPECT_TRUE(fails_with([&] { source.set("weight", 1); }, {"no field 'weight'", "'weights'", "is_on", "count"}));
  EXPECT_TRUE(fails_with([&] { source.bake("colour"); }, {"no field 'colour'", "share"}));
  EXPECT_TRUE(fails_with([&] { source.set("weights", 1); }, {"takes 2 numbers", listing}));
  EXPECT_TRUE(fails_with([&] { source.set("count", 2.5); }, {"cannot hold 2.5", listing}));
  EXPECT_TRUE(fails_with([&] { source.set("is_on", 2); }, {"cannot hold 2", listing}));
  EXPECT_TRUE(fails_with([&] { source.set("share", 1e300); }, {"cannot hold 1e+300", listing}));
}

class Headers : public Contexts {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
    return folder / name;
  }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("kiln headers {}", getpid());
};

TEST_P(Headers, TakeIncludeFoldersDefinesAndCmath) {
  write("lib/area.hpp", "#include <cmath>\nauto area(const auto& side) { return std::pow(side, 2); }\n");
  const auto header = write("physics/source.hpp", R"(#include <area.hpp>
    struct Source { auto operator()(const auto& at) const { return Integrand{SCALE * area(at.x[0])}; } };)");
  const QFunctionOptions options{.include_folders = {folder / "lib"}, .defines = {{"SCALE", "6"}}};
  EXPECT_NEAR(total(Operator(square(), QFunction::from_file(runtime(), header, "Source", options))), 2, 1e-13);
}

TEST_P(Headers, HaveTheirMistakesReportedAtTheirLine) {
  for (const char* mistake : {"undefined_name", "at.undefined_name"}) {
    const auto header =
        write("broken.hpp", fmt::format("\n\n\n\nstruct Broken {{\n  auto operator()(const auto& at) const {{\n"
                                        "    return Integrand{{{}}};\n  }}\n}};\n",
                                        mistake));
    const auto use = [&] { total(Operator(square(), QFunction::from_file(runtime(), header, "Broken"))); };
    EXPECT_TRUE(fails_with(use, {runtime().device().is_gpu() ? "broken.hpp(7)" : "broken.hpp:7", "undefined_name"}));
  }
  EXPECT_TRUE(fails_with([&] { QFunction::from_file(runtime(), folder / "none.hpp", "None"); },
                         {"none.hpp", "no such header"}));
}

KILN_TEST_ON_BACKENDS(Contexts);
KILN_TEST_ON_BACKENDS(Headers);

}  // namespace
}  // namespace kiln::testing
