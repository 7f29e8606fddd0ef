#include "kiln/mesh/file.hpp"

#include "kiln/mesh/gmsh.hpp"
#include "kiln/mesh/readers/convert.hpp"
#include "kiln/mesh/readers/formats.hpp"
#include "kiln/mesh/readers/gmsh/gmsh.hpp"

namespace kiln {
namespace {

Mesh read_with(const auto& read, const Communicator& comm, const std::filesystem::path& path, const Log& log,
               Simplices simplices) {
  internal::WholeMesh whole;
  comm.agree([&] {
    if (comm.rank() == 0) whole = convert(read(path, log), simplices, log);
  });
  return distribute(comm, std::move(whole), path.string(), log);
}

}  // namespace

Mesh read_mesh(const Communicator& comm, const std::filesystem::path& path, const Log& log, Simplices simplices) {
  return read_with(internal::read_any_format, comm, path, log, simplices);
}

Mesh read_gmsh(const Communicator& comm, const std::filesystem::path& path, const Log& log) {
  return read_with(internal::gmsh::read, comm, path, log, Simplices::split);
}

}  // namespace kiln
