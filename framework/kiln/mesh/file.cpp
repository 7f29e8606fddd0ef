#include "kiln/mesh/file.hpp"

#include <optional>

#include "kiln/mesh/gmsh.hpp"
#include "kiln/mesh/readers/convert.hpp"
#include "kiln/mesh/readers/formats.hpp"
#include "kiln/mesh/readers/gmsh/gmsh.hpp"

namespace kiln {
namespace {

Mesh read_with(const auto& read, const Communicator& comm, const std::filesystem::path& path, const Log& log,
               std::optional<Simplices> simplices) {
  internal::WholeMesh whole;
  comm.agree([&] {
    if (comm.rank() != 0) return;
    const internal::FileMesh file = read(path, log);
    const bool has_pyramids = file.has(internal::CellKind::pyramid);
    whole = convert(file, simplices.value_or(has_pyramids ? Simplices::native : Simplices::split), log);
  });
  return distribute(comm, std::move(whole), path.string(), log);
}

}  // namespace

Mesh read_mesh(const Communicator& comm, const std::filesystem::path& path, const Log& log, Simplices simplices) {
  return read_with(internal::read_any_format, comm, path, log, simplices);
}

Mesh internal::read_split_if_possible(const Communicator& comm, const std::filesystem::path& path, const Log& log) {
  return read_with(read_any_format, comm, path, log, std::nullopt);
}

Mesh read_gmsh(const Communicator& comm, const std::filesystem::path& path, const Log& log) {
  return read_with(internal::gmsh::read, comm, path, log, Simplices::split);
}

}  // namespace kiln
