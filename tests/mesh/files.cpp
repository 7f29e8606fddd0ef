#include "tests/mesh/files.hpp"

#include <unistd.h>

#include "kiln/core/text.hpp"

namespace kiln::testing {

Sample::Sample(const std::string& bytes, const Communicator& comm)
    : comm(comm), path(std::filesystem::temp_directory_path() / fmt::format("kiln-{}-sample.msh", getpid())) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string msh2(const std::vector<std::string>& nodes, const std::vector<std::string>& elements,
                 const std::vector<std::string>& names) {
  const auto section = [](const char* name, const std::vector<std::string>& lines) {
    return fmt::format("${0}\n{1}\n{2}\n$End{0}\n", name, lines.size(), internal::join(lines, "\n"));
  };
  return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n" + (names.empty() ? "" : section("PhysicalNames", names)) +
         section("Nodes", nodes) + section("Elements", elements);
}

}  // namespace kiln::testing
