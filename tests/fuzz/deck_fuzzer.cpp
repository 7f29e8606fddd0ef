#include <cstddef>
#include <cstdint>

#include "tests/deck/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  kiln::testing::exercise({data, data + size});
  return 0;
}
