#include <algorithm>
#include <regex>

#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/readers/formats.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

const std::string blocks = contents_of("two-blocks.inp");
const std::string cube_nodes =
    "*NODE\n1, 0, 0, 0\n2, 1, 0, 0\n3, 1, 1, 0\n4, 0, 1, 0\n5, 0, 0, 1\n6, 1, 0, 1\n7, 1, 1, 1\n8, 0, 1, 1\n";
const std::string cube = cube_nodes + "*ELEMENT, TYPE=C3D8, ELSET=Body\n1, 1, 2, 3, 4, 5, 6, 7, 8\n";

using Point = std::array<double, 3>;

// The mean of the places of a group's nodes. Collective.
Point middle_of(const Mesh& mesh, const Group& group) {
  Point sum{};
  const auto places = places_on(mesh, 1, group);
  for (const auto& x : places) std::ranges::transform(x, sum, sum.begin(), std::plus());
  const Communicator& ranks = mesh.communicator();
  const auto count = static_cast<double>(ranks.sum<Size>(std::ssize(places)));
  for (double& x : sum) x = ranks.sum(x) / count;
  return sum;
}

void expect_at(const Point& found, const Point& expected) {
  for (int d = 0; d < 3; ++d) EXPECT_NEAR(found[d], expected[d], 1e-12) << "direction " << d;
}

::testing::AssertionResult refused(const std::string& bytes, std::initializer_list<std::string> phrases) {
  return fails_with([&] { Sample(bytes).read(); }, phrases);
}

}  // namespace

TEST(ParallelAbaqus, InstancesAreShiftedAndThenTurned) {
  Sample sample(blocks);
  const Mesh mesh = sample.read();
  EXPECT_NEAR(quality(mesh).volume, 12, 1e-12);
  expect_at(middle_of(mesh, mesh.region("Block-1")), {1, 0.5, 1.5});
  expect_at(middle_of(mesh, mesh.region("Block, turned.Steel")), {10.5, 2, 1.5});
  expect_at(middle_of(mesh, mesh.boundary("Block, turned.Top")), {10.5, 2, 3});
  expect_at(middle_of(mesh, mesh.boundary("Ends")), {(2 + 10.5) / 2, (0.5 + 3) / 2, 1.5});
  EXPECT_EQ(count_parts(mesh, mesh.region("Ends")), 2);
  EXPECT_EQ(count_parts(mesh, mesh.boundary("Skin")), 10);
  // For each instance itself, Steel and Top; then Ends twice, Skin and Reference. CAE's own sets and its twins add
  // none.
  EXPECT_EQ(mesh.groups().size(), 10);
  expect_same_mesh(mesh, Sample(blocks, Communicator(MPI_COMM_SELF)).read());
}

TEST(Abaqus, AFileAsPeopleTypeItIsTheSameMesh) {
  const auto everywhere = [](const char* from, const char* to) {
    return std::regex_replace(blocks, std::regex(from), to);
  };
  const auto hash_of = [](const std::string& text) {
    const Mesh mesh = Sample(text).read();
    return std::tuple(fingerprint(mesh), mesh.groups().size(), count_parts(mesh, mesh.boundary("Ends")));
  };
  for (const std::string& text :
       {everywhere("\n", "\r\n"), everywhere("\n", "\r"), everywhere("\n", " \t\n\n** note\n  "),
        "\xef\xbb\xbf" + blocks, everywhere("\n", ",\n"), everywhere("  +", "\t"), everywhere(" 3\\.\n", " +.3D+1\n"),
        everywhere(" 0\\.,", ","), everywhere(" 3\\.\n", " 30.-1\n"),
        everywhere("\\*Element, type=", "*ELEMENT,\r\n Type = "), everywhere(", generate", ",\nGENERATE"),
        everywhere("5,  4,  7", "5,\n** within an element\n4\n7"), everywhere("End Part", "ENDPART"),
        everywhere("part=Block", "part=BLOCK"), everywhere("3, 12, 3", "3, 999999999999999999, 3")}) {
    EXPECT_EQ(hash_of(text), hash_of(blocks)) << text;
  }
}

// Each is the mean of the corners that CalculiX's manual gives for the face.
TEST(Abaqus, FacesAreNumberedAsInTheManual) {
  const double third = 1.0 / 3;
  const std::vector<std::tuple<std::string, std::string, std::vector<Point>>> elements{
      {"C3D8", "1,2,3,4,5,6,7,8", {{.5, .5, 0}, {.5, .5, 1}, {.5, 0, .5}, {1, .5, .5}, {.5, 1, .5}, {0, .5, .5}}},
      {"DC3D4", "1,2,4,5", {{third, third, 0}, {third, 0, third}, {third, third, third}, {0, third, third}}},
      {"C3D6H", "1,2,4,5,6,8", {{third, third, 0}, {third, third, 1}, {.5, 0, .5}, {.5, .5, .5}, {0, .5, .5}}},
      {"CPE4R", "1,2,3,4", {{.5, 0}, {1, .5}, {.5, 1}, {0, .5}}},
      {"CPS3", "1,2,4", {{.5, 0}, {.5, .5}, {0, .5}}},
      {"S4R", "1,2,3,4", {{.5, .5}, {.5, .5}, {.5, 0}, {1, .5}, {.5, 1}, {0, .5}}}};
  for (const auto& [type, nodes, middles] : elements) {
    std::string text = fmt::format("{}*ELEMENT, TYPE={}\n7, {}\n", cube_nodes, type, nodes);
    for (std::size_t f = 1; f <= middles.size(); ++f) text += fmt::format("*SURFACE, NAME=F{0}\n7, s{0}\n", f);
    const Mesh mesh = Sample(text).read();
    for (std::size_t f = 0; f < middles.size(); ++f) {
      SCOPED_TRACE(fmt::format("{} S{}", type, f + 1));
      expect_at(middle_of(mesh, mesh.group(fmt::format("F{}", f + 1))), middles[f]);
    }
    EXPECT_TRUE(refused(fmt::format("{}7, S{}\n", text, middles.size() + 1), {"knows no face"}));
  }
}

TEST(Abaqus, NodesMayBeGivenInAnotherSystem) {
  const auto middle = [](const std::string& system) {
    const Mesh mesh = Sample("*SYSTEM\n" + system + cube).read();
    return middle_of(mesh, mesh.region("Body"));
  };
  expect_at(middle(""), {0.5, 0.5, 0.5});
  expect_at(middle("1, 2, 3\n"), {1.5, 2.5, 3.5});
  expect_at(middle("1, 2, 3, 1, 9, 7\n"), {0.5, 2.5, 3.5});
  expect_at(middle("1, 2, 3, 1, 2, -5\n-3, 2, 8\n"), {0.5, 2.5, 2.5});
}

TEST(Abaqus, IncludedFilesAreReadInPlace) {
  const Sample main("");
  const std::filesystem::path folder = main.path.string() + ".d";
  std::filesystem::create_directories(folder / "mesh");
  std::ofstream(folder / "mesh/nodes.txt") << cube_nodes.substr(cube_nodes.find('\n'));
  std::ofstream(folder / "mesh/all.msh")
      << "*ELEMENT, TYPE=C3D8\n1, 1, 2, 3, 4, 5, 6, 7, 8\n*NODE, INPUT=mesh/nodes.txt";
  const auto read = [&](const std::string& text) {
    std::ofstream(folder / "job.INP") << text;
    return read_mesh(Communicator(), folder / "job.INP");
  };
  EXPECT_NEAR(quality(read("A title\n*INCLUDE, INPUT=\"mesh\\all.msh\"\n")).volume, 1, 1e-14);
  EXPECT_EQ(internal::files_of_mesh(folder / "job.INP").size(), 3);
  EXPECT_TRUE(fails_with([&] { read("*NODE\n8, 1, 1, 2\n*INCLUDE, INPUT=mesh/all.msh"); }, {"nodes.txt:9:", "twice"}));
  EXPECT_TRUE(fails_with([&] { read("\n*INCLUDE, INPUT=gone.inp"); }, {"job.INP:2:", "gone.inp", "No such file"}));
  EXPECT_TRUE(fails_with([&] { read("*INCLUDE, INPUT=job.INP"); }, {"include itself"}));
  std::filesystem::remove_all(folder);
}

TEST(Abaqus, WhatIsLeftOutIsSaid) {
  Sample sample(cube + "*ELEMENT, TYPE=SPRINGA, ELSET=Body\n2, 1, 7\n*TIE, NAME=Glue\nA, B\n*NSET, NSET=Some\n1, 99\n" +
                "*SURFACE, NAME=Both, COMBINE=UNION\nA, B\n");
  EXPECT_EQ(sample.read().groups().size(), 2);
  for (const char* phrase : {"leaves out *TIE, springs", "sample.msh:17: 'Some' lists nodes", "'Both' is no list"}) {
    EXPECT_NE(sample.said.find(phrase), std::string::npos) << sample.said;
  }
}

TEST(Abaqus, AFileThatMayBeCutBetweenElementsIsWarnedOf) {
  Sample whole(cube);
  whole.read();
  EXPECT_EQ(whole.said, "");
  Sample cut("*NODE\n9, 2, 0, 0\n" + cube);
  cut.read();
  EXPECT_NE(cut.said.find("1 of its nodes belong to none. Is it cut short?"), std::string::npos) << cut.said;
}

TEST(Abaqus, ElementsOfALowerDimensionAreWarnedOfOnlyIfTheyBearLoad) {
  const auto said = [](const std::string& more) {
    Sample sample(cube + "*ELEMENT, TYPE=CAX4P\n2, 1, 2, 3, 4\n*ELEMENT, TYPE=B33H\n3, 1, 2\n" +
                  "*ELEMENT, TYPE=T3D2, ELSET=Bar\n4, 1, 5\n" + more);
    sample.read();
    return sample.said;
  };
  EXPECT_EQ(said("*SOLID SECTION, ELSET=Body\n"), "");
  EXPECT_NE(said("*SOLID SECTION, ELSET=Bar\n").find("the stiffness of elements"), std::string::npos);
}

TEST(Abaqus, SetsOfOneNameKeepTheirOwnMeanings) {
  const Mesh named_as_instance = Sample(changed(blocks, "elset=Ends, instance", "elset=BLOCK-1, instance")).read();
  EXPECT_EQ(count_parts(named_as_instance, named_as_instance.region("BLOCK-1")), 1);
  Sample sample(cube + "*SURFACE, NAME=BODY\n1, S2\n*NSET, NSET=body\n5, 6, 7, 8\n");
  const Mesh mesh = sample.read();
  expect_at(middle_of(mesh, mesh.group("Body")), {0.5, 0.5, 1});
  EXPECT_EQ(sample.said, "");
}

TEST(Abaqus, ASetNamedByADigitIsNotAnotherSetsNumber) {
  const Mesh mesh = Sample(cube + "*SURFACE, NAME=Top\n1, S2\n*NSET, NSET=2\n1\n").read();
  expect_at(middle_of(mesh, mesh.group("2")), {0, 0, 0});
}

TEST(ParallelAbaqus, FaultsAreReportedWithTheirLine) {
  EXPECT_TRUE(refused(changed(cube, "2, 1, 0", "2, 1 0"), {"sample.msh:3:", "a coordinate, but found '1 0'"}));
  EXPECT_TRUE(refused(changed(cube, "2, 1, 0", "2, inf, 0"), {"sample.msh:3:", "Node 2 has the coordinate inf"}));
  EXPECT_TRUE(refused(changed(cube, "7, 8\n", "7, 9\n"), {"sample.msh:11:", "Element 1 has node 9"}));
  EXPECT_TRUE(refused(changed(cube, "7, 8\n", "7,\n"), {"sample.msh:11:", "fewer nodes than the 8 of a C3D8"}));
  EXPECT_TRUE(refused(changed(cube, "C3D8", "C3D4"), {"sample.msh:11:", "more nodes than the 4"}));
  EXPECT_TRUE(refused(changed(cube, "C3D8", "COH3D8"), {"sample.msh:10:", "type 'COH3D8'"}));
  EXPECT_TRUE(refused(changed(cube, "TYPE=C3D8,", ""), {"sample.msh:10:", "needs TYPE="}));
  EXPECT_TRUE(refused(changed(cube, "*NODE", "*NODE, SYSTEM=C"), {"sample.msh:1:", "rectangular"}));
  EXPECT_TRUE(refused(cube + "1, 8, 7, 6, 5, 4, 3, 2, 1\n", {"sample.msh:12:", "Element 1 is listed twice"}));
  EXPECT_TRUE(refused(cube + "*Elgen\n1, 2, 4\n", {"sample.msh:12:", "*ELGEN"}));
  EXPECT_TRUE(refused(cube + "*ELSET, ELSET=A\nBodie\n", {"sample.msh:13:", "no element set 'Bodie'"}));
  EXPECT_TRUE(refused(cube + "*NSET, NSET=A, GENERATE\n1, 8, 0\n", {"sample.msh:13:", "Steps of 0"}));
  EXPECT_TRUE(refused(cube_nodes, {"no *ELEMENT"}));
  EXPECT_TRUE(refused(cube_nodes + "*ELEMENT, TYPE=S4\n1, 1, 2, 6, 5\n", {"has only surfaces", "no shells"}));
  EXPECT_TRUE(refused(changed(blocks, "part=Block", "part=Brick"), {"sample.msh:34:", "no part 'Brick'"}));
  EXPECT_TRUE(refused(changed(blocks, "1.,          90.", "0., 90."), {"sample.msh:38:", "do not define an axis"}));
  EXPECT_TRUE(refused(blocks.substr(0, blocks.find("2,  2,  3")), {"sample.msh:4:", "no *END PART", "cut short"}));
}

}  // namespace kiln::testing
