#include <cstddef>
#include <cstdint>

#include "kiln/core/error.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "tests/mesh/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const kiln::Communicator world;
  try {
    const kiln::Mesh mesh = kiln::testing::Sample({data, data + size}, world).read();
    kiln::internal::number_nodes(kiln::refined(mesh, mesh.elements() < 10 ? 1 : 0), 3);
  } catch (const kiln::InputError&) {
    return 0;
  }
  return 0;
}
