#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "kiln/mesh/box.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "tests/mesh/checks.hpp"
#include "tests/mesh/files.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {
namespace {

constexpr double pipe_volume = 2.356202541456;  // By MFEM 4.8.

void expect_on_cylinder(const Mesh& mesh, const std::string& name, double radius, double within) {
  for (const auto& x : places_on(mesh, 2, mesh.boundary(name))) EXPECT_NEAR(std::hypot(x[0], x[1]), radius, within);
}

// Six nodes of two unit squares side by side, and a stray one.
const std::vector<std::string> strip{"10 0 0 0", "20 1 0 0", "2000000000 2 0 0", "7 0 1 0",
                                     "5 1 1 0",  "60 2 1 0", "3 9 9 9"};

}  // namespace

TEST(ParallelGmsh, EveryEncodingOfThePipeIsTheSameMesh) {
  const Communicator world;
  for (const char* name : {"pipe", "pipe-v41-binary", "pipe-v22", "pipe-v22-binary", "pipe-save-all", "pipe-parametric",
                           "pipe-partitioned"}) {
    SCOPED_TRACE(name);
    const Mesh mesh = read_gmsh(world, mesh_file(name));
    EXPECT_EQ(internal::number_nodes(mesh, 4).global, 3933);
    EXPECT_NEAR(quality(mesh).volume, pipe_volume, 1e-12);
    EXPECT_EQ(mesh.groups().size(), 5);
    EXPECT_EQ(count_parts(mesh, mesh.region("steel")) + count_parts(mesh, mesh.region("2")), 50);
    EXPECT_EQ(count_parts(mesh, mesh.boundary("inner wall")), 8);
    EXPECT_EQ(count_parts(mesh, mesh.boundary("ends")), 50);
    expect_on_cylinder(mesh, "outer wall", 2, 1e-9);
  }
}

TEST(ParallelGmsh, EveryKindOfElementConformsAndKeepsItsCurvature) {
  const Communicator world, self(MPI_COMM_SELF);
  const std::vector<std::pair<std::string, double>> errors{{"pipe-order1", 2e-2}, {"pipe", 1e-4},
                                                           {"pipe-order3", 1e-4}, {"pipe-hex20", 1e-4},
                                                           {"pipe-prisms", 1e-4}, {"pipe-tets", 2e-4}};
  for (const auto& [name, within] : errors) {
    SCOPED_TRACE(name);
    const Mesh mesh = read_gmsh(world, mesh_file(name));
    check_numbering(mesh, name == "pipe-tets" ? 1 : 3);
    expect_same_mesh(mesh, read_gmsh(self, mesh_file(name)));
    EXPECT_NEAR(quality(mesh).volume, 0.75 * std::numbers::pi, within);
    expect_on_cylinder(mesh, "inner wall", 1, within);
    EXPECT_LE(world.max(mesh.elements()), 1 + 1.05 * mesh.global_elements() / world.size());
  }
}

TEST(ParallelGmsh, WithoutGroupsEntityNumbersNameThings) {
  const Mesh mesh = read_gmsh(Communicator(), mesh_file("pipe-no-groups"));
  EXPECT_NEAR(quality(mesh).volume, pipe_volume, 1e-12);
  EXPECT_EQ(count_parts(mesh, mesh.region("1")) + count_parts(mesh, mesh.region("2")), 50);
  expect_on_cylinder(mesh, "52", 1, 1e-9);
  expect_on_cylinder(mesh, "44", 1.5, 1e-9);
  EXPECT_EQ(count_parts(mesh, mesh.boundary("44")), 12);  // Between the two materials.
  EXPECT_EQ(check_numbering(mesh, 4), 3933);
}

TEST(ParallelGmsh, AGroupOfCurvesHoldsItsNodes) {
  const Communicator world;
  const Mesh mesh = read_gmsh(world, mesh_file("le10"));
  const auto places = places_on(mesh, 2, mesh.group("midline"));
  EXPECT_EQ(world.sum<Size>(std::ssize(places)), 17);
  for (const auto& x : places) {
    EXPECT_NEAR(std::hypot(x[0] / 3250, x[1] / 2750), 1, 1e-9);
    EXPECT_EQ(x[2], 0);
  }
}

TEST(ParallelGmsh, PeriodicLinksJoinEvenOneElementToItself) {
  const Communicator world;
  for (const auto& [name, nodes] : {std::pair("periodic-1", 27), std::pair("periodic-2-v22-binary", 216)}) {
    EXPECT_EQ(check_numbering(read_gmsh(world, mesh_file(name)), 3, {1, 1, 1}), nodes) << name;
  }
  for (const char* name : {"periodic-tets-binary", "periodic-triangles"}) {
    const Mesh mesh = read_gmsh(world, mesh_file(name));
    check_numbering(mesh, 3, {1, 1, 1});
    EXPECT_EQ(count_parts(mesh, mesh.boundary("all")), 0) << name;
  }
}

TEST(ParallelGmsh, StrayAndSparseNodesClockwiseElementsAndRepeatsAddNothing) {
  Sample sample(msh2(strip,
                     {"1 15 2 9 1 3", "2 1 2 4 1 7 10", "3 3 2 1 1 10 20 5 7", "4 3 2 1 1 20 5 60 2000000000",
                      "5 3 2 2 1 5 20 2000000000 60", "6 1 2 4 1 10 7"},
                     {"0 9 \"centre\"", "1 4 \"left side\"", "2 1 \"both\"", "2 2 \"1\""}));
  const Mesh mesh = sample.read();
  EXPECT_EQ(check_numbering(mesh, 4), 45);
  EXPECT_NEAR(quality(mesh).volume, 2, 1e-14);
  EXPECT_EQ(count_parts(mesh, mesh.region("both")), 2);
  EXPECT_EQ(count_parts(mesh, mesh.region("1")), 1);
  EXPECT_EQ(count_parts(mesh, mesh.boundary("left side")), 1);
  for (const auto& x : places_on(mesh, 2, mesh.boundary("left side"))) EXPECT_EQ(x[0], 0);
  EXPECT_EQ(sample.said.find("all of group 'centre' lies on no element") != std::string::npos, sample.comm.rank() == 0);
}

TEST(Gmsh, TextAsOtherProgramsSaveItIsTheSameMesh) {
  for (const char* name : {"pipe", "pipe-v22"}) {
    const std::string clean = contents_of(name);
    std::string windows = "\xef\xbb\xbf$Comments\r\n$Nodes follow\r\n$EndComments\r\n\r\n";
    for (const char letter : clean.substr(0, clean.size() - 1))
      windows += letter == '\n' ? " \r\n" : std::string(1, letter);
    std::string old_mac = clean;
    std::ranges::replace(old_mac, '\n', '\r');
    for (const std::string& text : {windows, old_mac}) {
      const Mesh mesh = Sample(text).read();
      EXPECT_EQ(fingerprint(mesh), fingerprint(Sample(clean).read()));
      EXPECT_EQ(mesh.boundary("inner wall").parts.size(), 8);
    }
  }
}

TEST(Gmsh, LinesAndMixedSurfacesAreRead) {
  const Mesh line = Sample(msh2({"1 0 0 0", "2 1 0 0", "3 3 0 0", "4 2.2 0 0"}, {"1 1 0 1 2", "2 8 0 3 2 4"})).read();
  EXPECT_EQ(check_numbering(line, 3), 7);
  EXPECT_NEAR(quality(line).volume, 3, 1e-14);

  Sample mixed(msh2(strip, {"1 3 0 10 20 5 7", "2 2 0 20 5 60", "3 2 0 20 2000000000 60"}));
  EXPECT_EQ(check_numbering(mixed.read(), 1), 6 + 8 + 3);  // Vertices, edges and elements.
  EXPECT_NE(mixed.said.find("has triangles, so its 3 elements were split into 10 quadrilaterals"), std::string::npos);
}

TEST(Gmsh, PiecesThatAreNotJoinedGetANotice) {
  Sample sample(msh2({"1 0 0 0", "2 1 0 0", "3 1 0 0", "4 2 0 0"}, {"1 1 0 1 2", "2 1 0 3 4"}));
  sample.read();
  EXPECT_NE(sample.said.find("falls into 2 pieces"), std::string::npos);
}

TEST(Gmsh, AShuffledBoxGetsItsRowsAndAxesBack) {
  constexpr int n = 4;
  std::mt19937 random(3);
  std::vector<std::string> nodes, elements;
  for (int v = 0; v < power(n + 1, 3); ++v) {
    const auto [x, y, z] = internal::digits(v, n + 1);
    nodes.push_back(fmt::format("{} {} {} {}", v + 1, x, y, z));
  }
  for (int e = 0; e < power(n, 3); ++e) {
    const auto [x, y, z] = internal::digits(e, n);
    const auto corners = rotated_corners(static_cast<int>(random() % 24));
    std::string& line = elements.emplace_back(fmt::format("{} 5 0", e + 1));
    for (const int c : {0, 1, 3, 2, 4, 5, 7, 6}) {
      line += fmt::format(" {}", 1 + x + corners[c][0] + (n + 1) * (y + corners[c][1] + (n + 1) * (z + corners[c][2])));
    }
  }
  std::ranges::shuffle(elements, random);
  const Mesh mesh = Sample(msh2(nodes, elements)).read();
  const Mesh box = box_mesh(Communicator(), {.elements = {n, n, n}, .upper = {n, n, n}});
  for (Index e = 0; e < mesh.elements(); ++e) {
    const auto x = mesh.nodes(e);
    const auto twin = static_cast<Index>(x[0] + n * (x[1] + n * x[2]));
    EXPECT_EQ(x[0], e % n);
    EXPECT_TRUE(std::ranges::equal(x, box.nodes(twin)));
    EXPECT_EQ(mesh.owned_entities(e), box.owned_entities(twin));
  }
}

}  // namespace kiln::testing
