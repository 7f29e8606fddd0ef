#include "kiln/io/inputs/transfer.hpp"

#include "kiln/core/threads.hpp"
#include "kiln/io/inputs/cell_search.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

// A node on the border of two cells belongs to the one that holds a point this much further inside its element.
constexpr double nudge = 1e-5;

Resampling to_nudged_nodes(const Element& geometry, int degree) {
  const CellType& cell = geometry.cell();
  const Element element(cell, degree);
  std::vector<double> places = cell.is_product ? element.line().nodes() : element.nodes();
  for (std::size_t i = 0; i < places.size(); ++i) places[i] += nudge * (cell.centre()[i % cell.dimension] - places[i]);
  return cell.is_product ? Resampling{geometry.line().at(places), cell.dimension} : geometry.to_points(places);
}

// Where the nodes of one element after another lie.
class NodePlaces {
 public:
  NodePlaces(const Mesh& mesh, const PerCell<Resampling>& to_nodes) : mesh_(mesh), to_nodes_(to_nodes) {}

  Size load(Size element) {
    const Resampling& resampling = to_nodes_[mesh_.data().kind(element)];
    places_.resize(resampling.points() * mesh_.dimension());
    resampling.apply(mesh_.dimension(), mesh_.nodes(static_cast<Index>(element)).data(), places_.data(), work_);
    return resampling.points();
  }

  Point3 operator[](Size node) const {
    Point3 place{};
    std::copy_n(&places_[node * mesh_.dimension()], mesh_.dimension(), place.begin());
    return place;
  }

 private:
  const Mesh& mesh_;
  const PerCell<Resampling>& to_nodes_;
  std::vector<double> places_, work_;
};

Bounds own_bounds(const Mesh& mesh) {
  Bounds box = empty_bounds();
  for (Index e = 0; e < mesh.elements(); ++e)
    include(box, padded_bounds(mesh.nodes(e), mesh.dimension(), mesh.dimension()));
  return box;
}

}  // namespace

TransferredField transfer(const StoredField& field, const Mesh& mesh, int degree, bool of_gradients) {
  const MeshData& data = mesh.data();
  const CellSearch search(field.cells_near(own_bounds(mesh)));
  const PerCell<Resampling> to_nodes = data.geometry_to_nodes(degree);
  const PerCell<Resampling> to_nudged(
      data.cells, [&](const CellType& cell) { return to_nudged_nodes({cell, data.geometry_degree}, degree); });
  const Size count = Size{field.components()} * (of_gradients ? data.dimension : 1);
  TransferredField result{.file_bounds = search.cells().bounds};

  const auto of_elements = [&](Size begin, Size end) {
    NodePlaces nodes(mesh, to_nodes), nudged(mesh, to_nudged);
    std::vector<double> numbers(count);
    Size extrapolated = 0;
    for (Size e = begin; e < end; ++e) {
      nudged.load(e);
      std::optional<CellSearch::Place> place;
      double beyond = 0;
      for (Size n = 0, node_count = nodes.load(e); n < node_count; ++n) {
        place = search.find(nudged[n], place);
        if (place) {
          const CellSearch::Place at = search.moved(*place, nodes[n]);
          of_gradients ? search.gradients(at, numbers) : search.values(at, numbers);
          beyond = std::max(beyond, at.beyond);
        }
        for (Size k = 0; k < count; ++k) result.values[k][e][n] = place ? numbers[k] : std::nan("");
      }
      constexpr double worth_telling = 1e-3;
      extrapolated += beyond > worth_telling ? 1 : 0;
    }
    return extrapolated;
  };
  data.comm.agree([&] {
    for (Size k = 0; k < count; ++k)
      result.values.emplace_back(data.elements, data.cells.largest().node_count(degree), "inputs");
    constexpr Size elements_per_task = 64;
    for (const Size some : results_of_ranges("inputs", data.elements, of_elements, elements_per_task))
      result.extrapolated += some;
  });
  result.extrapolated = data.comm.sum(result.extrapolated);
  return result;
}

}  // namespace kiln::internal
