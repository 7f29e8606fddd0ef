#include <random>

#include "kiln/mesh/topology/numbering.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

::testing::AssertionResult refused(const std::string& bytes, std::initializer_list<std::string> phrases) {
  return fails_with([&] { Sample(bytes).read(); }, phrases);
}

const std::vector<std::string> cube{"1 0 0 0", "2 1 0 0", "3 1 1 0", "4 0 1 0",
                                    "5 0 0 1", "6 1 0 1", "7 1 1 1", "8 0 1 1"};

}  // namespace

TEST(ParallelBadFiles, OtherFilesAreNamedForWhatTheyAre) {
  EXPECT_TRUE(fails_with([] { read_gmsh(Communicator(), "nowhere.msh"); }, {"nowhere.msh", "No such file"}));
  EXPECT_TRUE(fails_with([] { read_gmsh(Communicator(), KILN_SOURCE_DIR); }, {"Is a directory"}));
  EXPECT_TRUE(fails_with([] { read_gmsh(Communicator(), mesh_file("pipe").replace_extension("geo")); }, {"gmsh -3"}));
  EXPECT_TRUE(refused("", {"sample.msh:1:", "empty"}));
  EXPECT_TRUE(refused("solid part", {"not a Gmsh mesh, an Exodus II file or Abaqus input"}));
  EXPECT_TRUE(refused("\x1f\x8b\x08", {"gunzip"}));
  EXPECT_TRUE(refused("$MeshFormat\n3 0 8\n$EndMeshFormat\n", {"sample.msh:2:", "not 3"}));
  EXPECT_TRUE(refused("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n", {"without any elements"}));
}

TEST(ParallelBadFiles, ElementsThatCannotBeUsedAreReportedByNumber) {
  EXPECT_TRUE(refused(msh2(cube, {"41 5 0 1 2 4 3 5 6 8 7"}), {"Element 41 of", "sample.msh is inverted"}));
  EXPECT_TRUE(refused(msh2(cube, {"42 4 0 1 2 4 5", "47 4 0 2 1 4 6"}), {"Elements 42 and 47", "overlap"}));
  EXPECT_TRUE(refused(msh2(cube, {"43 5 0 1 2 3 3 5 6 7 7"}), {"Element 43 of", "same node"}));
  EXPECT_TRUE(refused(msh2(cube, {"44 3 0 1 2 4 3"}), {"Element 44 of", "inverted"}));
  EXPECT_TRUE(refused(msh2(cube, {"45 2 0 1 2 3", "46 2 0 2 1 4"}), {"Elements 45 and 46", "overlap"}));
  EXPECT_TRUE(refused(msh2({"1 0 0 0", "2 1 0 0", "3 2 0 0", "4 3 0 0"}, {"7 1 0 1 2", "8 1 0 2 3", "9 1 0 2 4"}),
                      {"share a face with a third"}));
  EXPECT_TRUE(refused(msh2(cube, {"1 7 0 1 2 3 4 5"}), {"sample.msh has pyramids", "mesh.simplices: native"}));
  EXPECT_TRUE(refused(msh2(cube, {"1 94 0 1"}), {"type 94", "orders 1 to 4"}));
  EXPECT_TRUE(refused(msh2(cube, {"1 3 0 1 2 6 5"}), {"has only surfaces", "physical groups"}));
}

TEST(BadFiles, FaultsAreReportedWithTheirPosition) {
  const std::string pipe = contents_of("pipe"), old = msh2(cube, {"1 5 0 1 2 3 4 5 6 7 8"});
  EXPECT_TRUE(
      refused(changed(pipe, "45 595 1", "45 999999999999 1"), {"sample.msh:63:", "cannot be 999999999999 nodes"}));
  EXPECT_TRUE(refused(changed(pipe, "45 595 1", "45 596 1"), {"promises 596 nodes, but its blocks hold 595"}));
  EXPECT_TRUE(
      refused(changed(pipe, "\n1.5 0 0\n", "\n1,5 0 0\n"), {"sample.msh:69:", "a coordinate, but found '1,5'"}));
  EXPECT_TRUE(refused(changed(old, "2 1 0 0", "2 nan 0 0"), {"sample.msh:7:", "Node 2 has the coordinate nan"}));
  EXPECT_TRUE(refused(changed(old, "2 1 0 0", "1 1 0 0"), {"sample.msh:7:", "Node 1 is listed twice"}));
  EXPECT_TRUE(refused(changed(old, "\n8\n", "\n7\n"), {"sample.msh:13:", "Expected $EndNodes"}));
  EXPECT_TRUE(refused(changed(old, "6 7 8", "6 7 9"), {"sample.msh:17:", "Element 1 has node 9"}));
  EXPECT_TRUE(refused(changed(old, "6 7 8", "6 7 8 1"), {"sample.msh:17:", "line to end"}));
  EXPECT_TRUE(refused(contents_of("pipe-v41-binary").substr(0, 30001), {"sample.msh, byte 29", "the end of the file"}));
}

TEST(BadFiles, APeriodicLinkThatCannotBeFollowedIsNotLeftHalfDone) {
  const std::string box = msh2(cube, {"1 5 0 1 2 3 4 5 6 7 8"});
  EXPECT_TRUE(refused(box + "$Periodic\n1\n2 6 5\n0\n$EndPeriodic\n", {"from entity 5 to 6 lists no nodes"}));
  EXPECT_TRUE(
      refused(changed(contents_of("periodic-1"), "2 2 1\n16 1 0 0 1", "2 2 1\n16 1 0 0 2"), {"without a partner"}));
}

TEST(BadFiles, AFileCutAnywhereIsRefused) {
  for (const char* name : {"pipe-order1", "pipe-v22", "pipe-v22-binary", "pipe-v41-binary"}) {
    const std::string whole = contents_of(name);
    for (std::size_t length = 1; length < whole.size() - 1; length += whole.size() / 60) {
      EXPECT_TRUE(refused(whole.substr(0, length), {"sample.msh"})) << name << " cut at " << length;
    }
  }
}

// Any other exception, or a crash, fails the test.
TEST(BadFiles, RandomDamageGivesAnInputErrorOrAUsableMesh) {
  std::mt19937 random(4);
  const std::string letters = std::string("0123456789-.,=*\" \n$e\xff\x7f") + '\0';
  int accepted = 0, rejected = 0;
  for (const char* name :
       {"pipe-order1", "periodic-1", "periodic-2-v22-binary", "periodic-tets-binary", "two-blocks.inp"}) {
    const std::string whole = contents_of(name);
    for (int trial = 0; trial < 200; ++trial) {
      std::string damaged = whole;
      damaged.replace(random() % whole.size(), trial % 4 == 0 ? random() % 4 : 1, 1,
                      letters[random() % letters.size()]);
      try {
        EXPECT_GT(internal::number_nodes(Sample(damaged).read(), 3).global, 0);
        ++accepted;
      } catch (const InputError&) {
        ++rejected;
      }
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_GT(rejected, 100);
}

}  // namespace kiln::testing
