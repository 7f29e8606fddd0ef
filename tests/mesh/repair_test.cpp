// Files that are odd, and that Kiln reads all the same or warns of.
#include "kiln/mesh/quality.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

const std::vector<std::string> cube{"1 0 0 0", "2 1 0 0", "3 1 1 0", "4 0 1 0",
                                    "5 0 0 1", "6 1 0 1", "7 1 1 1", "8 0 1 1"};

bool has_said(const Sample& sample, const std::string& phrase) {
  return sample.comm.any(sample.said.find(phrase) != std::string::npos);
}

}  // namespace

TEST(ParallelRepair, VolumesThatAreInsideOutAreTurned) {
  Sample tetrahedron(contents_of("inside-out"));
  EXPECT_NEAR(quality(tetrahedron.read()).volume, 1.0 / 6, 1e-15);
  EXPECT_TRUE(has_said(tetrahedron, "element 1 is numbered inside out, and was turned."));
  Sample hexahedron(msh2(cube, {"41 5 0 5 6 7 8 1 2 3 4"}));
  EXPECT_NEAR(quality(hexahedron.read()).volume, 1, 1e-15);
  EXPECT_TRUE(has_said(hexahedron, "element 41 is numbered inside out"));
}

TEST(ParallelRepair, ASplitElementAtFaultCountsOnce) {
  Sample flat(msh2(cube, {"7 4 0 1 2 3 4", "8 4 0 5 6 7 8"}));
  EXPECT_TRUE(fails_with([&] { flat.read(); }, {"Element 7 of", "flat", " 2 elements are at fault"}));
}

TEST(ParallelRepair, ALinkWithoutNodesIsFoundFromItsCorners) {
  const Mesh strip = Sample(contents_of("link-without-nodes")).read();
  EXPECT_NEAR(quality(strip).volume, 1, 1e-15);
  EXPECT_EQ(check_numbering(strip, 2, {1, 0}), 4 * 3);

  const std::string box = msh2(cube, {"1 5 0 1 2 3 4 5 6 7 8"});
  const std::string corners = "0 5 1\n1\n5 1\n0 6 2\n1\n6 2\n0 7 3\n1\n7 3\n", last = "0 8 4\n1\n8 4\n";
  const auto with = [&](const std::string& links) { return box + "$Periodic\n" + links + "$EndPeriodic\n"; };
  for (const std::string link : {"2 6 5\n0\n", "2 6 5\nAffine 1 0 0 0 0 1 0 0 0 0 1 1 0 0 0 1\n0\n"}) {
    EXPECT_EQ(check_numbering(Sample(with(fmt::format("5\n{}{}{}", corners, last, link))).read(), 2, {0, 0, 1}),
              3 * 3 * 2);
    EXPECT_TRUE(fails_with([&] { Sample(with(fmt::format("4\n{}{}", corners, link))).read(); }, {"lists no nodes"}));
  }
}

TEST(ParallelRepair, ACrackIsNamedByItsPlace) {
  Sample hanging(contents_of("hanging-node"));
  hanging.read();
  EXPECT_TRUE(has_said(hanging, "has a crack at (1, 0.25): elements 6 and 9 touch"));

  // A small cube stands on a large one, or just above it.
  for (const std::string z : {"1", "1.01"}) {
    std::vector<std::string> nodes = cube;
    nodes.insert(nodes.end(), {"9 0 0 " + z, "10 0.4 0 " + z, "11 0.4 0.4 " + z, "12 0 0.4 " + z, "13 0 0 2",
                               "14 0.4 0 2", "15 0.4 0.4 2", "16 0 0.4 2"});
    Sample stack(msh2(nodes, {"1 5 0 1 2 3 4 5 6 7 8", "2 5 0 9 10 11 12 13 14 15 16"}));
    stack.read();
    EXPECT_EQ(has_said(stack, z == "1" ? "crack at (0.2, 0.2, 1)" : "crack"), z == "1");
  }
  for (const char* name : {"pipe", "le10", "pipe-tets", "pipe-prisms", "periodic-triangles", "periodic-1"}) {
    Sample sound(contents_of(name));
    sound.read();
    EXPECT_FALSE(has_said(sound, "crack") || has_said(sound, "inside out")) << name;
  }
}

}  // namespace kiln::testing
