#include "kiln/io/vtk/cell_points.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "kiln/kernel/loops/cell_points.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/space/halo.hpp"

namespace kiln::internal {
namespace {

// Elements go through in batches, so that output adds little to the device's memory, and stays in a CPU's cache.
Index batch_size(const Space& space, Size values_per_element) {
  constexpr Size batches = 64, least_values = 1 << 12;
  const Size most_values = space.runtime().device().is_gpu() ? 1 << 23 : 1 << 15;
  const Size values = std::clamp(space.mesh().elements() * values_per_element / batches, least_values, most_values);
  return static_cast<Index>(divide_up(values, values_per_element));
}

// load(first, count, to) queues the values of so many elements at their nodes of `degree`: [element][node][component].
// The elements all need the halo, or all do not, and the queue is empty at each call.
template <class Load>
void evaluate(const Space& space, int degree, const CellPoints& points, const Columns& columns, std::span<double> rows,
              const Load& load) {
  const Runtime& runtime = space.runtime();
  const Device& device = runtime.device();
  const Mesh& mesh = space.mesh();
  const int components = static_cast<int>(columns.of_component.size());
  const auto [table, passes] = Element(space.shared_nodes()->element.cell(), degree).to_even_points(points.degree);
  std::vector<int> component_of(columns.width, -1);
  for (int c = 0; c < components; ++c) component_of[columns.of_component[c]] = c;

  const Size per_cell = power(table.points, passes);
  const Index batch = batch_size(space, per_cell * columns.width);
  const std::string label = "result points";
  const Array<double> weights(device, table.values, label);
  const Array<int> picks(device, component_of, label);
  Array<double> work(device, 2 * per_cell * batch * columns.width, label);
  Array<Size> numbers(device, per_cell * batch, label);
  double *from = out(work), *to = from + work.size() / 2;
  Size* listed = out(numbers);

  auto next = points.numbers.begin();
  for (Index first = 0, count = 0; first < mesh.elements(); first += count) {
    count = std::min(batch, (first < mesh.interior_elements() ? mesh.interior_elements() : mesh.elements()) - first);
    const auto end = std::lower_bound(next, points.numbers.end(), (first + count) * per_cell);
    const Size wanted = end - next;
    if (wanted == 0) continue;
    device.copy(listed, &*next, wanted * Size{sizeof(Size)});
    load(first, count, from);
    for (int d = 0; d < passes; ++d) {
      const auto inner = static_cast<int>(power(table.points, d) * components);
      for_each(runtime, count * power(table.functions, passes - 1 - d) * inner,
               kernel::InterpolateLines{in(weights), table.points, table.functions, inner, from, to});
      std::swap(from, to);
    }
    for_each(runtime, wanted,
             kernel::PickCellPoints{from, components, columns.width, listed, first * per_cell, in(picks), to});
    device.copy(&rows[(next - points.numbers.begin()) * columns.width], to,
                wanted * columns.width * Size{sizeof(double)});
    device.synchronize();
    next = end;
  }
}

}  // namespace

void evaluate_field(const Space& space, const Vector& field, const CellPoints& points, const Columns& columns,
                    std::span<double> rows) {
  const Runtime& runtime = space.runtime();
  const Nodes& nodes = *space.shared_nodes();
  const double* own = nullptr;
  runtime.communicator().agree([&] { own = in(field); });
  std::optional<Halo> halo;
  if (nodes.has_neighbours()) {
    halo.emplace(space, Precision::full, Halo::Direction::inward);
    halo->start_reading(own);
    halo->finish_reading(own);
  }
  Array<Index> indices;
  std::vector<Index> in_layer;
  const auto gather = [&](Index first, Index count, double* to) {
    std::span listed(nodes.of_element(first), nodes.of_element(first + count));
    kernel::GatherElementNodes op{own, nodes.component_stride, nullptr, space.components(), to};
    if (first >= space.mesh().interior_elements()) {
      in_layer.resize(listed.size());
      std::ranges::transform(listed, in_layer.begin(), [&](Index node) { return nodes.in_layer(node); });
      listed = in_layer;
      op.from = static_cast<const double*>(halo.value().layer().values);
      op.component_stride = halo.value().layer().component_stride;
    }
    if (indices.size() < std::ssize(listed)) indices = {runtime.device(), std::ssize(listed), "result points"};
    Index* on_device = out(indices);
    runtime.device().copy(on_device, listed.data(), static_cast<Size>(listed.size_bytes()));
    op.nodes = on_device;
    for_each(runtime, std::ssize(listed), op);
  };
  runtime.communicator().agree([&] { evaluate(space, space.degree(), points, columns, rows, gather); });
}

void locate_points(const Space& space, const CellPoints& points, std::span<double> rows) {
  const Mesh& mesh = space.mesh();
  Columns columns{std::vector<int>(mesh.dimension()), 3};
  std::iota(columns.of_component.begin(), columns.of_component.end(), 0);
  const auto upload = [&](Index first, Index count, double* to) {
    const std::span<const double> nodes = mesh.nodes(first);  // Those of later elements follow them.
    space.runtime().device().copy(to, nodes.data(), count * static_cast<Size>(nodes.size_bytes()));
  };
  mesh.communicator().agree([&] { evaluate(space, mesh.geometry_degree(), points, columns, rows, upload); });
}

}  // namespace kiln::internal
