#include "kiln/mesh/gmsh.hpp"

#include "kiln/mesh/readers/gmsh/convert.hpp"
#include "kiln/mesh/readers/gmsh/parser.hpp"

namespace kiln {

Mesh read_gmsh(const Communicator& comm, const std::filesystem::path& path, const Log& log) {
  internal::WholeMesh whole;
  comm.agree([&] {
    if (comm.rank() == 0) whole = convert(internal::gmsh::parse(path), log);
  });
  return distribute(comm, std::move(whole), path.string(), log);
}

}  // namespace kiln
