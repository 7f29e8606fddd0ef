// Times making and numbering one mesh, and prints a line of JSON. meshes.py runs it.
#include <sys/resource.h>

#include <ctime>
#include <string>

#include "kiln/core/error.hpp"
#include "kiln/core/timers.hpp"
#include "kiln/mesh/box.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/gmsh.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/mesh/topology/numbering.hpp"

namespace kiln {
namespace {

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

Mesh make(const Communicator& world, const std::string& kind, const std::string& what, int degree) {
  if (kind == "file") return read_gmsh(world, what);
  const Size n = std::stol(what);
  Mesh box = box_mesh(world, {.elements = {n, n, n}, .kershaw = 0.3});
  if (kind == "box") return box;
  if (kind != "curved") throw InputError("Expected file, box or curved, not '{}'.", kind);
  return moved(box, degree, [](std::span<double> points) {
    for (double& x : points) x += 0.1 * x * x;
  });
}

void measure(const std::string& kind, const std::string& what, int degree, int refinements) {
  const Communicator world;
  const double before = peak_mebibytes();
  const std::clock_t start = std::clock();
  const Stopwatch watch;
  const Mesh mesh = refined(make(world, kind, what, degree), refinements);
  const internal::Numbering numbering = internal::number_nodes(mesh, degree);
  const double numbered = world.max(watch.seconds());
  const double cpu = world.max(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  const double peak = world.max(peak_mebibytes() - before);
  const Stopwatch placing;
  node_coordinates(mesh, degree, numbering);
  const double placed = world.max(placing.seconds());
  if (world.rank() != 0) return;
  fmt::print(R"({{"ranks": {}, "elements": {}, "nodes": {}, "seconds": {:.3f}, "cpu_seconds": {:.3f}, )"
             R"("peak_mib": {:.0f}, "coordinates_seconds": {:.3f}}})"
             "\n",
             world.size(), mesh.global_elements(), numbering.global, numbered, cpu, peak, placed);
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) try {
  if (argc != 5) throw kiln::InputError("Usage: bench_mesh file PATH|box N|curved N DEGREE REFINEMENTS");
  kiln::measure(argv[1], argv[2], std::stoi(argv[3]), std::stoi(argv[4]));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
