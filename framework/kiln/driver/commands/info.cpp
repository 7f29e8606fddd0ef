// kiln info: what this program was built with and runs on, or what a mesh holds.
#include <array>
#include <cmath>
#include <filesystem>
#include <memory>

#include "kiln/core/text.hpp"
#include "kiln/core/version.hpp"
#include "kiln/driver/commands/command.hpp"
#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/mesh/file.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/runtime/runtime.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln::internal {
namespace {

void show(const Log& log, std::string_view title, const std::string& text) { log.progress("{:<15} {}", title, text); }

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string whole = text.data();
  return whole.substr(0, whole.find_first_of(",\n"));
}

std::string cache_contents(const std::filesystem::path& folder) {
  Size entries = 0, bytes = 0;
  std::error_code error;  // A folder that is not there yet is empty, and other jobs may rename its files.
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::uintmax_t size = entry.file_size(error);
    if (error) continue;
    ++entries;
    bytes += static_cast<Size>(size);
  }
  return fmt::format("{} ({} entries, {})", folder.string(), format_count(entries), format_bytes(bytes));
}

void show_machine(const Communicator& ranks, const Log& log) {
  const Runtime runtime({.communicator = ranks.handle()});
  const Device& device = runtime.device();
  const Communicator node = ranks.node();
  const int nodes = ranks.sum(node.rank() == 0 ? 1 : 0);
  show(log, "Kiln", version());
  show(log, "MPI", fmt::format("{}; ranks: {}, nodes: {}", mpi_library(), ranks.size(), nodes));
  show(log, "CPU", Device().description());
  show(log, "GPU", device.is_gpu() ? device.description() : "none");
  show(log, "GPU compiler", runtime.jit().can_compile_for_gpu() ? "found" : "none");
  show(log, "Backend", fmt::format("{} ({})", to_string(device.backend()), device.reason()));
  show(log, "Transport", runtime.transport().description());
  show(log, "Kernel cache", cache_contents(runtime.jit().cache_folder()));
}

void show_groups(const Mesh& mesh, const Log& log) {
  constexpr std::array kinds{"vertices", "edges", "faces"};
  const Communicator& ranks = mesh.communicator();
  show(log, "Outer faces", format_count(ranks.sum<Size>(std::ssize(mesh.boundary("all").parts))));
  for (const Group& group : mesh.groups()) {
    const int lower_by = mesh.dimension() - group.dimension;
    const char* title = lower_by == 0 ? "Region" : (lower_by == 1 ? "Boundary" : "Group");
    std::string parts = fmt::format("{} {}", format_count(ranks.sum<Size>(std::ssize(group.parts))),
                                    lower_by == 0 ? "elements" : kinds.at(group.dimension));
    if (group.is_node_set && lower_by > 1) parts = "not a set of outer faces";
    show(log, fmt::format("{} {}", group.is_node_set ? "Node set" : title, group.number),
         group.name.empty() ? parts : fmt::format("'{}', {}", group.name, parts));
  }
}

std::string counted(double number) { return format_count(std::llround(number)); }

// "12 triangles", or "20 (12 triangles, 8 quadrilaterals)"
std::string elements_in(const EntityCounts& mesh) {
  std::vector<std::string> parts;
  for (const CellType* cell : mesh.cells()) {
    parts.push_back(fmt::format("{} {}", counted(mesh.counts[static_cast<int>(cell->kind)]), cell->plural));
  }
  return parts.size() == 1 ? parts.front() : fmt::format("{} ({})", counted(mesh.elements()), join(parts));
}

// What `mesh.simplices: native` makes of the file.
void show_native(const Mesh& mesh, const Log& log) {
  const EntityCounts native = EntityCounts::of(mesh).before_splitting(mesh.data().unsplit);
  std::vector<std::string> nodes;
  for (const int degree : {1, 2, 3, 4})
    nodes.push_back(fmt::format("{} at degree {}", counted(native.nodes(degree)), degree));
  show(log, "Native elements", elements_in(native));
  show(log, "Native nodes", join(nodes, "; "));
}

void show_mesh(const Mesh& mesh, const Log& log) {
  constexpr std::array measures{"Length", "Area", "Volume"};
  const int dimension = mesh.dimension();
  const EntityCounts counts = EntityCounts::of(mesh);
  show(log, "Elements", fmt::format("{} of geometric order {}", elements_in(counts), mesh.geometry_degree()));
  std::vector<std::string> nodes, ranges;
  for (const int degree : {1, 2, 4, 8})
    nodes.push_back(fmt::format("{} at degree {}", counted(counts.nodes(degree)), degree));
  show(log, "Nodes", join(nodes, "; "));
  if (!mesh.data().unsplit.empty()) show_native(mesh, log);
  const Bounds box = bounding_box(mesh);
  ranges.reserve(dimension);
  for (int d = 0; d < dimension; ++d) ranges.push_back(fmt::format("[{:.8g}, {:.8g}]", box.lower[d], box.upper[d]));
  show(log, "Bounding box", join(ranges, " x "));
  const MeshQuality found = quality(mesh);
  show(log, measures.at(dimension - 1), fmt::format("{:.13g}", found.volume));
  show(log, "Worst Jacobian",
       fmt::format("{:.4g} (least / greatest) in element {}", found.worst_jacobian, found.worst_element));
  show_groups(mesh, log);
}

}  // namespace

Command info_command() {
  const auto path = std::make_shared<std::string>();
  return {"info",
          "Shows the build, MPI, GPU and kernel cache; or a mesh's size, groups and quality",
          {{"MESH", path.get(), "A Gmsh, Exodus II or Abaqus file"}},
          [path](const Communicator& ranks) {
            const Log log = ranks.rank() == 0 ? Log::terminal(true) : Log();
            if (path->empty()) {
              show_machine(ranks, log);
            } else {
              show_mesh(read_split_if_possible(ranks, *path, log), log);
            }
            return 0;
          }};
}

}  // namespace kiln::internal
