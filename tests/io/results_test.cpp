// VTK's own reader judges the order of the cells' points, in tests/cli/files/test_vtk.py.
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <numeric>

#include "kiln/io/comparison.hpp"
#include "kiln/io/hdf5/hdf5.hpp"
#include "kiln/io/series.hpp"
#include "kiln/io/vtk/result_files.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "tests/io/fixture.hpp"

namespace kiln::testing {
namespace {

using ResultsParallel = InFolder;
using Shape = ResultField::Shape;

std::vector<double> table(const std::filesystem::path& path, const std::string& name) {
  const internal::Hdf5Reader file(path);
  const Size rows = file.shape("VTKHDF/" + name).rows;
  return file.read("VTKHDF/" + name, {rows, 0, rows});
}

double cubic(const Point& x, int component) { return x[0] * x[0] * (x[0] + component) - 2 * x[1] * x[1] * x[2] + x[1]; }

TEST_F(ResultsParallel, PointsAreEvenlySpacedAndHoldThePolynomial) {
  for (const std::vector<Size>& elements : {std::vector<Size>{2}, {2, 2}, {2, 2, 2}}) {
    const int dimension = static_cast<int>(elements.size());
    const Space space = space_on(runtime, {elements}, {.degree = 3, .components = dimension});
    ResultWriter(space).write(folder / "a", field_of(space, cubic, "u", Shape::vector));
    const std::vector<double> x = table(folder / "a", "Points"), u = table(folder / "a", "PointData/u");
    ASSERT_EQ(std::ssize(x), 3 * power(7, dimension));
    for (Size i = 0; i < std::ssize(x); ++i) {
      const int c = static_cast<int>(i % 3);
      EXPECT_NEAR(6 * x[i], std::round(6 * x[i]), 1e-13);
      EXPECT_NEAR(u[i], c < dimension ? cubic({x[i - c], x[i - c + 1], x[i - c + 2]}, c) : 0, 1e-14);
    }
  }
}

TEST_F(ResultsParallel, TensorsAreFilledUpToNine) {
  const Space space = space_on(runtime, {{1, 1}}, {.components = 4});
  ResultWriter(space).write(folder / "a", field_of(space, [](auto, int c) { return c + 1; }, "s", Shape::tensor));
  std::vector<double> first = table(folder / "a", "PointData/s");
  first.resize(9);
  EXPECT_EQ(first, (std::vector<double>{1, 2, 0, 3, 4, 0, 0, 0, 0}));
}

TEST_F(ResultsParallel, BytesDoNotDependOnTheRanks) {
  const Runtime alone({.backend = Backend::cpu, .communicator = MPI_COMM_SELF});
  for (const Box& box : {Box{{2}}, Box{.elements = {3, 2, 2}, .periodic = {true, false, true}}}) {
    for (const Runtime& ranks : {runtime, alone}) {
      const Space space = space_on(ranks, box, {.degree = 4, .components = 2});
      const std::string name = ranks.communicator().size() == world.size() ? "all" : std::to_string(world.rank());
      ResultWriter(space, "app: tést").write(folder / name, field_of(space, wavy), 0.5);
    }
    if (world.size() > 1) {
      EXPECT_TRUE(contents(folder / "all") == contents(folder / std::to_string(world.rank())));
    }
    EXPECT_EQ(internal::Hdf5Reader(folder / "all").text("Kiln", "deck"), "app: tést");
  }
}

TEST_F(ResultsParallel, PeriodicCellsDoNotReachAcrossTheDomain) {
  for (const Size n : {1, 2, 3}) {
    const Space space = space_on(runtime, {.elements = {n, n}, .periodic = {true, true}}, {.degree = 2});
    const Function periodic = [](const Point& x, int) { return std::cos(2 * M_PI * x[0]) + std::cos(2 * M_PI * x[1]); };
    ResultWriter(space).write(folder / "a", field_of(space, periodic));
    const std::vector<double> x = table(folder / "a", "Points"), u = table(folder / "a", "PointData/u");
    const std::vector<double> cells = table(folder / "a", "Connectivity");
    for (Size i = 0; i < std::ssize(cells); ++i) {
      const auto point = static_cast<Size>(cells[i]), centre = static_cast<Size>(cells[i - i % 9 + 8]);
      for (const int d : {0, 1}) EXPECT_LE(std::abs(x[3 * point + d] - x[3 * centre + d]), 0.5 / n + 1e-14);
      EXPECT_NEAR(u[point], periodic({x[3 * point], x[3 * point + 1]}, 0), 1e-13);
    }
  }
}

TEST_F(ResultsParallel, GeometryOfAHigherDegreeKeepsItsShape) {
  const Mesh arch = moved(box_mesh(world, {{2, 1}}), 3, [](std::span<double> x) {
    for (std::size_t i = 0; i < x.size(); i += 2) x[i + 1] += x[i] * x[i] * x[i];
  });
  const Space space(runtime, arch, {.degree = 1});
  ResultWriter(space).write(folder / "a", field_of(space, [](const Point& x, int) { return 5 * x[0]; }));
  const std::vector<double> x = table(folder / "a", "Points"), u = table(folder / "a", "PointData/u");
  ASSERT_EQ(u.size(), 7U * 4);
  for (std::size_t n = 0; n < u.size(); ++n) {
    const double level = 3 * (x[3 * n + 1] - std::pow(x[3 * n], 3));
    EXPECT_NEAR(level, std::round(level), 1e-13);
    EXPECT_NEAR(u[n], 5 * x[3 * n], 1e-13);
  }
}

// A quantity that is k in region k, of which there are up to `regions`, scattered over a box.
Quantity patchwork(const Runtime& ranks, const Box& box, int regions, std::optional<Space>& space) {
  const auto data = std::make_shared<internal::MeshData>(box_mesh(ranks.communicator(), box).data());
  for (int k = 1; k <= regions; ++k) {
    Group& region = data->groups.emplace_back(Group{.number = k, .dimension = data->dimension});
    for (Index e = 0; e < data->elements; ++e) {
      if (data->ids[e][0] * 7 / 9 % regions + 1 == k) region.parts.push_back({e, internal::inside(data->dimension)});
    }
  }
  space.emplace(ranks, Mesh(data), SpaceOptions{.degree = 2});
  std::optional<Quantity> sum;
  for (int k = 1; k <= regions; ++k) {
    QFunction level = QFunction::from_source(
        ranks,
        "struct Level { double k = 0; KILN_FIELDS(k) auto operator()(const auto& at) const { return k + at.u; } };",
        "Level");
    const Quantity piece(*space, level.set("k", k), {std::to_string(k)});
    sum = sum ? *sum + piece : piece;
  }
  return sum.value();
}

TEST_F(ResultsParallel, ADerivedFieldJumpsBetweenItsRegions) {
  const Runtime alone({.backend = Backend::cpu, .communicator = MPI_COMM_SELF});
  const std::filesystem::path own = folder / std::to_string(world.rank());
  for (const auto& [ranks, path] : {std::pair(runtime, folder / "all"), std::pair(alone, own)}) {
    std::optional<Space> space;
    const Quantity level = patchwork(ranks, {.elements = {5, 4}, .periodic = {true, false}}, 3, space);
    std::vector<ResultField> fields = field_of(*space, [](const Point& x, int) { return x[1]; });
    fields.push_back(derived_field("level", level, space->vector()));
    ResultWriter(*space).write(path, fields);
  }
  EXPECT_TRUE(contents(folder / "all") == contents(own));
  const std::vector<double> x = table(own, "Points"), u = table(own, "PointData/u"), cells = table(own, "Connectivity");
  const std::vector<double> level = table(own, "PointData/level"), regions = table(own, "CellData/region");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto point = static_cast<Size>(cells[i]);
    EXPECT_EQ(regions[i / 9], i / 9 * 7 / 9 % 3 + 1);
    EXPECT_NEAR(level[point], regions[i / 9], 1e-14);
    EXPECT_NEAR(u[point], x[3 * point + 1], 1e-14);
  }
}

TEST_F(ResultsParallel, MemoryForADerivedFieldDoesNotGrowWithItsRegions) {
  const auto peak_with = [](int regions) {
    const Runtime fresh({.backend = Backend::cpu});
    std::optional<Space> space;
    const Quantity level = patchwork(fresh, {{200, 200}}, regions, space);
    const Vector u = space->vector();
    level.at_nodes(u);
    derived_field("level", level, u);
    return fresh.communicator().sum(fresh.device().peak_bytes());
  };
  EXPECT_LT(peak_with(60), 1.5 * peak_with(6));
}

TEST_F(ResultsParallel, AFileHasTheFieldsOfItsStartAndANameOnlyOnceFinished) {
  std::optional<Space> space;
  const Quantity level = patchwork(runtime, {{5, 4}}, 3, space);
  for (const bool jumps : {false, true}) {
    std::vector<ResultField> fields = field_of(*space, wavy);
    if (jumps) fields.push_back(derived_field("level", level, space->vector()));
    ResultWriter(*space).write(folder / "at once", fields);
    internal::ResultFiles later(*space, "");
    const std::filesystem::path path = folder / (jumps ? "jumps" : "smooth");
    later.prepare(path);
    later.start(path, fields, 0);
    fill(fields[0].values, 7);
    EXPECT_FALSE(world.any(std::filesystem::exists(path)));
    later.finish();
    EXPECT_TRUE(compare_results(world, path, folder / "at once", {0, 0}).passed());
    later.start(folder / "dropped", fields, 1);
  }
  EXPECT_EQ(files(), 3);
}

// Whatever the backend, these are the bits of the host's own sums.
class PointsParallel : public OnBackends {};

TEST_P(PointsParallel, AreEvaluatedOnTheDeviceWithoutFusedSums) {
  const Space space(runtime(), box_mesh(runtime().communicator(), {{7, 6, 5}}), {.degree = 3, .components = 2});
  const Vector u = field_of(space, wavy)[0].values.share();
  const std::vector<double> known = space.with_ghosts(u);
  const internal::Numbering& numbering = space.numbering();
  std::vector<Size> all(numbering.element_nodes.size());
  std::iota(all.begin(), all.end(), 0);
  Vector on_device = like(u);
  copy(u, on_device);
  std::vector<double> found(2 * all.size());
  const auto cells = internal::vtk_cells(space.mesh().data().cells, 3);
  internal::evaluate_field(space, on_device, {cells, 64, all}, {{0, 1}, 2}, found);
  EXPECT_EQ(on_device.transfers().to_host, 0);

  const BasisTable table = Basis::lobatto(3).at(std::vector{-1.0, -1.0 / 3, 1.0 / 3, 1.0});
  std::vector<double> at_nodes(128), expected(found.size()), work;
  for (Size e = 0; e < space.mesh().elements(); ++e) {
    for (Size i = 0; i < 128; ++i)
      at_nodes[i] = known[i % 2 * known.size() / 2 + numbering.element_nodes[64 * e + i / 2]];
    internal::interpolate(table, 3, 2, at_nodes.data(), &expected[128 * e], work);
  }
  EXPECT_TRUE(found == expected);
}

KILN_TEST_ON_BACKENDS(PointsParallel);

TEST_F(ResultsParallel, ALongSeriesIsNotListedAnewForEachFile) {
  const std::filesystem::path index = folder / "solution.vtkhdf.series";
  ResultSeries series(world, folder);
  std::string expected = R"({"file-series-version":"1.0","files":[)";
  Size rewritten = 0;
  struct stat before{}, after{};
  for (int step = 0; step < 600; ++step) {
    series.add(step, step + 0.5);
    expected += fmt::format(R"({}{{"name":"solution_{:06}.vtkhdf","time":{}.5}})", step == 0 ? "" : ",", step, step);
    if (world.rank() != 0) continue;
    stat(index.c_str(), &after);
    if (step >= 100 && after.st_ino != before.st_ino) rewritten += after.st_size;
    before = after;
    std::string text = contents(index);
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
    EXPECT_TRUE(text == expected + "]}") << step;
  }
  EXPECT_LE(rewritten, 2 * after.st_size);
}

TEST_F(ResultsParallel, RefusesFieldsThatDoNotFit) {
  const Space space = space_on(runtime, {{1, 1}}, {.components = 3});
  const ResultWriter writer(space);
  EXPECT_TRUE(fails_with([&] { writer.write(folder / "a", field_of(space, wavy, "u", Shape::vector)); }, {"'u'"}));
  EXPECT_TRUE(fails_with([&] { writer.write(folder / "a", field_of(space, wavy, "a/b")); }, {"'a/b'"}));
}

TEST_F(ResultsParallel, AFailedWriteIsAnErrorOnEveryRankAndKeepsTheOldFile) {
  const Space space = space_on(runtime, {{8, 8, 8}}, {.degree = 4});
  const ResultWriter writer(space);
  const std::vector<ResultField> fields = field_of(space, wavy);
  EXPECT_TRUE(fails_with<Error>([&] { writer.write(folder / "no/a", fields); }, {"no/a", "No such file"}));

  // A limit on the size of files stands for a disk that is full from the start, or fails under the last rank's write.
  std::signal(SIGXFSZ, SIG_IGN);
  write_file(world, folder / "a", "old");
  for (const int limited : {0, world.size() - 1}) {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{1'000'000, before.rlim_max};
    if (world.rank() == limited) setrlimit(RLIMIT_FSIZE, &small);
    const auto outcome =
        fails_with<Error>([&] { writer.write(folder / "a", fields); }, {"Cannot write", "File too large"});
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_TRUE(outcome);
    EXPECT_EQ(contents(folder / "a"), "old");
    EXPECT_EQ(files(), 1);
  }
}

TEST_F(ResultsParallel, WritesToALongPath) {
  const std::filesystem::path deep = folder / std::string(200, 'a') / std::string(200, 'b');
  prepare_folder(world, deep);
  const Space space = space_on(runtime, {{2}}, {});
  ResultWriter(space, std::string(100'000, '#')).write(deep / "a", field_of(space, wavy));
  EXPECT_EQ(internal::Hdf5Reader(deep / "a").text("Kiln", "deck").size(), 100'000U);
}

class ComparisonParallel : public InFolder {
 protected:
  Comparison against(const Function& other, const Tolerance& tolerance = {}, const Box& box = {{4, 2}}) {
    const Space space = space_on(runtime, {{4, 2}}, {.components = 2}), second = space_on(runtime, box, {1, 2});
    ResultWriter(space).write(folder / "a", field_of(space, [](const Point& x, int) { return 10 * x[0]; }));
    ResultWriter(second).write(folder / "b", field_of(second, other));
    return compare_results(world, folder / "a", folder / "b", tolerance);
  }
  static Function with_bump(double bump) {
    return [bump](const Point& x, int c) { return 10 * x[0] + (x == Point{0.75, 1, 0} && c == 1 ? bump : 0); };
  }
};

TEST_F(ComparisonParallel, FindsTheLargestDifferenceAndItsPlace) {
  const Comparison result = against(with_bump(0.25));
  EXPECT_FALSE(result.passed());
  EXPECT_EQ(result.fields.at(0).description(),
            "u: largest difference 0.25 (1e-07 allowed) at (0.75, 1, 0), component 1: 7.5 against 7.75");
  EXPECT_TRUE(against(with_bump(0), {0, 0}).passed());
  EXPECT_TRUE(against(with_bump(0.25), {.relative = 0.02, .absolute = 0.06}).passed());
  EXPECT_FALSE(against(with_bump(0.25), {.relative = 0.02, .absolute = 0.04}).passed());
}

TEST_F(ComparisonParallel, WhatIsNotFiniteNeverPasses) {
  for (const double bad : {NAN, INFINITY}) {
    EXPECT_FALSE(against(with_bump(bad), {1e300, 1e300}).passed());
    EXPECT_FALSE(compare_results(world, folder / "b", folder / "b", {1e308, 1e308}).passed());
  }
}

TEST_F(ComparisonParallel, OtherMeshesAndFieldsDoNotPass) {
  EXPECT_EQ(against(with_bump(0), {}, {{4, 3}}).mismatches.size(), 1U);
  EXPECT_EQ(against(with_bump(0), {}, {.elements = {4, 2}, .upper = {1, 2}}).mismatches.size(), 1U);
  const Space space = space_on(runtime, {{4, 2}}, {});
  ResultWriter(space).write(folder / "b", field_of(space, wavy, "v"));
  EXPECT_EQ(compare_results(world, folder / "a", folder / "b").mismatches.size(), 2U);
  write_file(world, folder / "b", "text");
  EXPECT_TRUE(fails_with([&] { compare_results(world, folder / "a", folder / "b"); }, {"Cannot read", "/b'"}));
}

}  // namespace
}  // namespace kiln::testing
