#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>

#include "kiln/io/files.hpp"
#include "kiln/io/results.hpp"
#include "kiln/mesh/box.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/errors.hpp"

namespace kiln::testing {

using Point = std::array<double, 3>;
using Function = std::function<double(const Point& x, int component)>;

inline double wavy(const Point& x, int component) { return std::sin(3 * x[0] + component) + x[1] * std::exp(x[2]); }

inline std::vector<ResultField> field_of(const Space& space, const Function& function, const std::string& name = "u",
                                         ResultField::Shape shape = ResultField::Shape::plain) {
  Vector values = space.vector();
  const std::vector<double> coordinates = space.coordinates();
  const Size nodes = space.nodes();
  for (Size n = 0; n < nodes; ++n) {
    Point x{};
    for (int d = 0; d < space.dimension(); ++d) x[d] = coordinates[d * nodes + n];
    for (int c = 0; c < space.components(); ++c) values.modify()[c * nodes + n] = function(x, c);
  }
  std::vector<ResultField> fields;
  fields.push_back({name, std::move(values), shape});
  return fields;
}

inline std::string contents(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// An empty folder that all ranks share.
class InFolder : public ::testing::Test {
 protected:
  InFolder() : folder(std::filesystem::temp_directory_path() / fmt::format("kiln io: {}", world.max(getpid()))) {
    prepare_folder(world, folder);
  }
  ~InFolder() override {
    world.barrier();
    if (world.rank() == 0) std::filesystem::remove_all(folder);
  }

  static Space space_on(const Runtime& ranks, const Box& box, const SpaceOptions& options) {
    return {ranks, box_mesh(ranks.communicator(), box), options};
  }
  /// Collective.
  Size files() const {
    world.barrier();
    return world.max<Size>(std::distance(std::filesystem::directory_iterator(folder), {}));
  }

  const Runtime& runtime = shared_runtime(Backend::cpu);
  const Communicator& world = runtime.communicator();
  const std::filesystem::path folder;
};

}  // namespace kiln::testing
