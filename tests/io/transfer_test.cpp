// Fields of result files on other meshes, against the polynomials that were written.
#include "kiln/io/inputs/transfer.hpp"

#include <random>

#include "kiln/mesh/file.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/refine.hpp"
#include "tests/io/fixture.hpp"

namespace kiln::testing {
namespace {

class TransferParallel : public InFolder {
 protected:
  Mesh mixed(int dimension) const {
    return read_mesh(world, fmt::format(KILN_SOURCE_DIR "/tests/mesh/data/mixed-{}d.msh", dimension), Log(),
                     Simplices::native);
  }

  internal::StoredField stored(const Mesh& mesh, int degree, const Function& function) const {
    const Space space(runtime, mesh, {degree, 2});
    ResultWriter(space).write(folder / "a", field_of(space, function));
    return {world, folder / "a", "u"};
  }

  // Infinite if a node has no value. `exact` gets the number of a component or of a derivative.
  double largest_error(const internal::StoredField& field, const Mesh& mesh, int degree, const Function& exact,
                       bool of_gradients = false) const {
    const internal::TransferredField found = transfer(field, mesh, degree, of_gradients);
    const auto to_nodes = mesh.data().geometry_to_nodes(degree);
    std::vector<double> places, work;
    double largest = 0;
    for (Index e = 0; e < mesh.elements(); ++e) {
      const internal::Resampling& resampling = to_nodes[mesh.data().kind(e)];
      places.resize(resampling.points() * mesh.dimension());
      resampling.apply(mesh.dimension(), mesh.nodes(e).data(), places.data(), work);
      for (Size n = 0; n < resampling.points(); ++n) {
        Point x{};
        std::copy_n(&places[n * mesh.dimension()], mesh.dimension(), x.begin());
        for (int k = 0; k < std::ssize(found.values); ++k) {
          const double error = std::abs(found.values[k][e][n] - exact(x, k));
          largest = std::isnan(error) ? INFINITY : std::max(largest, error);
        }
      }
    }
    return world.max(largest);
  }
};

TEST_F(TransferParallel, PolynomialsAreExactBetweenAllShapesOfCell) {
  std::mt19937 random(19);
  std::uniform_real_distribution<double> slope(-1, 1);
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const auto counts = [&](Size count) { return std::vector<Size>(dimension, count); };
    std::vector meshes{box_mesh(world, {counts(1)}), box_mesh(world, {counts(3)})};
    if (dimension > 1)
      meshes.insert(meshes.end(), {mixed(dimension), box_mesh(world, {.elements = counts(2), .simplices = true})});
    for (const Mesh& from : meshes) {
      for (const int degree : {1, 3}) {
        const Point a{slope(random), slope(random), slope(random)};
        const auto base = [&](const Point& x, int c) { return a[0] * x[0] + a[1] * x[1] + a[2] * x[2] + c; };
        const Function value = [&](const Point& x, int c) { return std::pow(base(x, c), degree); };
        const Function gradient = [&](const Point& x, int k) {
          return degree * std::pow(base(x, k / dimension), degree - 1) * a[k % dimension];
        };
        const internal::StoredField field = stored(from, degree, value);
        for (const Mesh& to : meshes) {
          SCOPED_TRACE(
              fmt::format("{} to {}, degree {}", from.data().cells.plural(), to.data().cells.plural(), degree));
          EXPECT_LT(largest_error(field, to, 2, value), 1e-11);
          // At a pyramid's apex the gradient is taken just short of it.
          EXPECT_LT(largest_error(field, to, 1, gradient, true), from.data().cells.is_mixed() ? 1e-5 : 1e-11);
        }
      }
    }
  }
}

TEST_F(TransferParallel, AKinkKeepsEachSidesSlopeOnAFinerMesh) {
  const Mesh mesh = box_mesh(world, {{2, 3}});
  const auto field = stored(mesh, 1, [](const Point& x, int) { return std::abs(x[0] - 0.5); });
  const Mesh finer = refined(mesh, 1);
  const internal::TransferredField found = transfer(field, finer, 2, true);
  for (Index e = 0; e < finer.elements(); ++e) {
    for (const double slope : found.values[0][e]) EXPECT_NEAR(slope, finer.nodes(e)[0] < 0.4 ? -1 : 1, 1e-13);
  }
}

TEST_F(TransferParallel, CurvedMeshesOfOneRingMeetFarFromTheOrigin) {
  const auto ring = [&](Size count, int degree) {
    return moved(box_mesh(world, {{2, count}}), degree, [](std::span<double> x) {
      for (std::size_t i = 0; i < x.size(); i += 2) {
        const double radius = 1e-3 * (1 + x[i]), angle = 3 * x[i + 1];
        x[i] = 50 + radius * std::cos(angle), x[i + 1] = radius * std::sin(angle);
      }
    });
  };
  const Function linear = [](const Point& x, int c) { return 1e3 * (x[0] - 50 + c * x[1]); };
  EXPECT_LT(largest_error(stored(ring(3, 4), 4, linear), ring(7, 2), 3, linear), 1e-9);
  EXPECT_LT(largest_error(stored(ring(1, 16), 16, linear), ring(9, 6), 8, linear), 1e-6);
  const auto faceted = stored(ring(12, 1), 1, linear);
  EXPECT_LT(largest_error(faceted, ring(5, 4), 4, linear), 1e-9);
  EXPECT_EQ(transfer(faceted, ring(5, 4), 4, false).extrapolated, 5);
  EXPECT_EQ(largest_error(stored(ring(3, 1), 1, linear), ring(5, 4), 4, linear), INFINITY);
}

}  // namespace
}  // namespace kiln::testing
