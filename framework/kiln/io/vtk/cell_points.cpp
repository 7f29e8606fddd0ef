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

// The elements of one type, and the wanted points that they have.
struct Block {
  Element element;
  std::vector<Index> elements;
  std::span<const Size> points;  // Point n of elements[i] is n + i times a cell's points.
};

// load(elements, element, to) queues the values of some elements at their nodes: [element][node][component]. The
// elements all need the halo, or all do not, and the queue is empty at each call.
template <class Load>
void evaluate_block(const Space& space, const Block& block, const VtkCell& cell, const Columns& columns,
                    std::span<double> rows, const Load& load) {
  const Runtime& runtime = space.runtime();
  const Device& device = runtime.device();
  const int components = static_cast<int>(columns.of_component.size());
  const auto [table, passes] = cell.resampling(block.element);
  std::vector<int> component_of(columns.width, -1);
  for (int c = 0; c < components; ++c) component_of[columns.of_component[c]] = c;

  const Size per_cell = cell.points(), batch = batch_size(space, per_cell * columns.width);
  const std::string label = "result points";
  const Array<double> weights(device, table.values, label);
  const Array<int> picks(device, component_of, label);
  Array<double> work(device, 2 * per_cell * batch * columns.width, label);
  Array<Size> numbers(device, per_cell * batch, label);
  double *from = out(work), *to = from + work.size() / 2;
  Size* listed = out(numbers);

  const Size elements = std::ssize(block.elements);
  const Size interior =
      std::ranges::lower_bound(block.elements, space.mesh().interior_elements()) - block.elements.begin();
  auto next = block.points.begin();
  for (Size first = 0, count = 0; first < elements; first += count) {
    count = std::min(batch, (first < interior ? interior : elements) - first);
    const auto end = std::lower_bound(next, block.points.end(), (first + count) * per_cell);
    const Size wanted = end - next;
    if (wanted == 0) continue;
    device.copy(listed, &*next, wanted * Size{sizeof(Size)});
    load(std::span(block.elements).subspan(first, count), block.element, from);
    for (int d = 0; d < passes; ++d) {
      const auto inner = static_cast<int>(power(table.points, d) * components);
      for_each(runtime, count * power(table.functions, passes - 1 - d) * inner,
               kernel::InterpolateLines{in(weights), table.points, table.functions, inner, from, to});
      std::swap(from, to);
    }
    for_each(runtime, wanted,
             kernel::PickCellPoints{from, components, columns.width, listed, first * per_cell, in(picks), to});
    device.copy(&rows[(next - block.points.begin()) * columns.width], to,
                wanted * columns.width * Size{sizeof(double)});
    device.synchronize();
    next = end;
  }
}

template <class Load>
void evaluate(const Space& space, int degree, const CellPoints& points, const Columns& columns, std::span<double> rows,
              const Load& load) {
  const MeshData& mesh = space.mesh().data();
  for (const CellType* type : mesh.cells) {
    const VtkCell& cell = points.cells[type->kind];
    Block block{{*type, degree}, {}, points.numbers};
    if (!mesh.cells.is_mixed()) {
      block.elements.resize(mesh.elements);
      std::iota(block.elements.begin(), block.elements.end(), 0);
      return evaluate_block(space, block, cell, columns, rows, load);
    }
    std::vector<Size> numbers, row_numbers;
    for (Size row = 0; row < std::ssize(points.numbers); ++row) {
      const auto element = static_cast<Index>(points.numbers[row] / points.stride);
      if (mesh.kind(element) != type->kind) continue;
      if (block.elements.empty() || block.elements.back() != element) block.elements.push_back(element);
      numbers.push_back((std::ssize(block.elements) - 1) * cell.points() + points.numbers[row] % points.stride);
      row_numbers.push_back(row);
    }
    block.points = numbers;
    std::vector<double> values(numbers.size() * columns.width);
    evaluate_block(space, block, cell, columns, values, load);
    for (Size i = 0; i < std::ssize(row_numbers); ++i) {
      std::copy_n(&values[i * columns.width], columns.width, &rows[row_numbers[i] * columns.width]);
    }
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
    halo->finish_reading();
  }
  Array<Index> indices;
  std::vector<Index> listed;
  const auto gather = [&](std::span<const Index> elements, const Element& element, double* to) {
    listed.clear();
    for (const Index e : elements)
      listed.insert(listed.end(), nodes.of_element(e), nodes.of_element(e) + element.size());
    kernel::GatherElementNodes op{own, nodes.component_stride, nullptr, space.components(), to};
    if (elements.front() >= space.mesh().interior_elements()) {
      for (Index& node : listed) node = nodes.in_layer(node);
      op.from = static_cast<const double*>(halo.value().layer().values);
      op.component_stride = halo.value().layer().component_stride;
    }
    if (indices.size() < std::ssize(listed)) indices = {runtime.device(), std::ssize(listed), "result points"};
    Index* on_device = out(indices);
    runtime.device().copy(on_device, listed.data(), std::ssize(listed) * Size{sizeof(Index)});
    op.nodes = on_device;
    for_each(runtime, std::ssize(listed), op);
  };
  runtime.communicator().agree([&] { evaluate(space, space.degree(), points, columns, rows, gather); });
}

void locate_points(const Space& space, const CellPoints& points, std::span<double> rows) {
  const Mesh& mesh = space.mesh();
  Columns columns{std::vector<int>(mesh.dimension()), 3};
  std::iota(columns.of_component.begin(), columns.of_component.end(), 0);
  std::vector<double> listed;
  const auto upload = [&](std::span<const Index> elements, const Element&, double* to) {
    listed.clear();
    for (const Index e : elements) listed.insert(listed.end(), mesh.nodes(e).begin(), mesh.nodes(e).end());
    space.runtime().device().copy(to, listed.data(), std::ssize(listed) * Size{sizeof(double)});
  };
  mesh.communicator().agree([&] { evaluate(space, mesh.geometry_degree(), points, columns, rows, upload); });
}

}  // namespace kiln::internal
